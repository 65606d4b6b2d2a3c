package fake

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"mirror/domain/network"
	"mirror/ports"
)

// CrawlerKey is the one key that Web takes as a ports.Crawler.
const CrawlerKey = "fc-test-key"

// Web is a ports.Web and a ports.Crawler over the pages that it is given. Its zero value has none.
type Web struct {
	mu     sync.Mutex
	pages  []hostedPage
	visits []string
}

type hostedPage struct {
	ports.Page
	at netip.AddrPort
}

// Host publishes a page, whose server has the given address and port.
func (w *Web) Host(at string, page ports.Page) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pages = slices.Insert(w.pages, 0, hostedPage{page, netip.MustParseAddrPort(at)})
}

// Visits lists what was asked for, each as "fetch URL", "scrape URL" or "search QUERY".
func (w *Web) Visits() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.visits)
}

func (w *Web) get(how, address string, allowed []netip.AddrPort) (ports.Page, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	page := ports.Page{URL: address, Status: http.StatusNotFound}
	if at := slices.IndexFunc(w.pages, func(p hostedPage) bool { return p.URL == address }); at >= 0 {
		found := w.pages[at]
		if !network.IsPublic(found.at.Addr()) && !slices.Contains(allowed, found.at) {
			parsed, _ := url.Parse(address)
			return ports.Page{}, &ports.PrivateError{Host: parsed.Hostname(), Address: found.at}
		}
		page = found.Page
	}
	w.visits = append(w.visits, how+" "+address)
	return page, nil
}

// Fetch implements ports.Web.
func (w *Web) Fetch(_ context.Context, address string, allowed []netip.AddrPort) (ports.Page, error) {
	return w.get("fetch", address, allowed)
}

func checkCrawlerKey(key string) error {
	if key != CrawlerKey {
		return errors.New("the call to Firecrawl failed (HTTP 401): Unauthorized. The user must check FIRECRAWL_API_KEY and restart mirror")
	}
	return nil
}

// Scrape implements ports.Crawler.
func (w *Web) Scrape(_ context.Context, key, address string) (ports.Page, error) {
	if err := checkCrawlerKey(key); err != nil {
		return ports.Page{}, err
	}
	return w.get("scrape", address, nil)
}

// Search implements ports.Crawler. It finds the pages whose text holds the query.
func (w *Web) Search(_ context.Context, key, query string, limit int) (results []ports.SearchResult, err error) {
	if err := checkCrawlerKey(key); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.visits = append(w.visits, "search "+query)
	for _, page := range w.pages {
		if strings.Contains(page.Text, query) && len(results) < limit {
			results = append(results, ports.SearchResult{Title: page.Title, Link: page.URL, Snippet: page.Text})
		}
	}
	return results, nil
}
