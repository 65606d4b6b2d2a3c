package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"mirror/ports"
)

const (
	searchTimeout, scrapeTimeout = 30 * time.Second, 90 * time.Second
	retries                      = 2
	// longestWait is the most that a Retry-After is waited for.
	longestWait = 20 * time.Second
)

// Firecrawl implements ports.Crawler on version 2 of its API.
type Firecrawl struct {
	env   ports.Env
	clock ports.Clock
}

// NewFirecrawl returns a client of the hosted service, or of the one at FIRECRAWL_API_URL.
func NewFirecrawl(env ports.Env, clock ports.Clock) *Firecrawl { return &Firecrawl{env, clock} }

// Search implements ports.Crawler.
func (f *Firecrawl) Search(ctx context.Context, key, query string, limit int) ([]ports.SearchResult, error) {
	var data struct {
		Web []struct{ URL, Title, Description string }
	}
	err := f.ask(ctx, key, "/v2/search", searchTimeout, map[string]any{"query": query, "limit": limit, "sources": []string{"web"}}, &data)
	var results []ports.SearchResult
	for _, found := range data.Web[:min(len(data.Web), limit)] {
		results = append(results, ports.SearchResult{Title: found.Title, Link: found.URL, Snippet: found.Description})
	}
	return results, err
}

// Scrape implements ports.Crawler.
func (f *Firecrawl) Scrape(ctx context.Context, key, url string) (ports.Page, error) {
	var data struct {
		Markdown string
		Metadata struct {
			// Title is a list where a page has several.
			Title      any
			URL        string
			StatusCode int
		}
	}
	err := f.ask(ctx, key, "/v2/scrape", scrapeTimeout, map[string]any{"url": url, "formats": []string{"markdown"}, "onlyMainContent": true}, &data)
	title, _ := data.Metadata.Title.(string)
	return ports.Page{URL: cmp.Or(data.Metadata.URL, url), Title: title, Text: data.Markdown, Status: cmp.Or(data.Metadata.StatusCode, http.StatusOK)}, err
}

func (f *Firecrawl) ask(ctx context.Context, key, path string, limit time.Duration, question, data any) error {
	body, _ := json.Marshal(question)
	for attempt := 0; ; attempt++ {
		status, header, answer, err := f.post(ctx, key, path, limit, body)
		if err != nil {
			return fmt.Errorf("cannot reach Firecrawl: %w", cause(err, limit))
		}
		var envelope struct {
			Success bool
			Error   string
			Data    json.RawMessage
		}
		if json.Unmarshal(answer, &envelope) == nil && status == http.StatusOK && envelope.Success && json.Unmarshal(envelope.Data, data) == nil {
			return nil
		}
		seconds, _ := strconv.Atoi(header.Get("Retry-After"))
		wait := max(time.Duration(min(seconds, 3600))*time.Second, time.Second<<attempt)
		if attempt == retries || wait > longestWait || !slices.Contains([]int{408, 429, 500, 502, 503, 504}, status) {
			return refusal(status, strings.ReplaceAll(envelope.Error, key, "[key]"))
		}
		if err := f.clock.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (f *Firecrawl) post(ctx context.Context, key, path string, limit time.Duration, body []byte) (int, http.Header, []byte, error) {
	base := strings.TrimRight(cmp.Or(strings.TrimSpace(f.env.Get("FIRECRAWL_API_URL")), "https://api.firecrawl.dev"), "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, base+path, bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return 0, nil, nil, errors.New("FIRECRAWL_API_URL is not a URL. Write it like https://firecrawl.example.com, or unset it")
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	// The key follows no redirect.
	client := &http.Client{Timeout: limit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, nil, err
	}
	defer response.Body.Close()
	answer, err := readBody(response.Body)
	return response.StatusCode, response.Header, answer, err
}

func refusal(status int, reason string) error {
	next := map[int]string{
		http.StatusUnauthorized:    ". The user must check FIRECRAWL_API_KEY and restart mirror",
		http.StatusPaymentRequired: ". The user's Firecrawl account needs more credits",
		http.StatusTooManyRequests: ". Try again in a minute",
	}[status]
	return fmt.Errorf("the call to Firecrawl failed (HTTP %d): %.500s%s", status, cmp.Or(strings.TrimRight(reason, ". "), "its answer is not what its API describes"), next)
}
