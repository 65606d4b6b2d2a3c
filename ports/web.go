package ports

import (
	"context"
	"fmt"
	"net/netip"
)

// Web reads pages from this machine.
type Web interface {
	// Fetch gets an http or https URL and follows its redirects. It connects only to
	// public addresses and those in allowed, and otherwise fails with a *PrivateError.
	// It fails for what is not text, and with ErrTooLarge. An HTTP error is a Page.
	Fetch(ctx context.Context, url string, allowed []netip.AddrPort) (Page, error)
}

// Crawler is a service that searches the web and reads pages: Firecrawl. An error
// says what to do about it, and never holds the key.
type Crawler interface {
	// Search returns up to limit results.
	Search(ctx context.Context, key, query string, limit int) ([]SearchResult, error)
	// Scrape reads a page. The page's own HTTP error is a Page.
	Scrape(ctx context.Context, key, url string) (Page, error)
}

// Page is a web page as Markdown, or any other text as it is.
type Page struct {
	// URL is where the redirects led.
	URL, Title, Text string
	Status           int
}

// SearchResult is a page that a search found.
type SearchResult struct {
	Title   string `json:"title"`
	Link    string `json:"link"`
	Snippet string `json:"snippet"`
}

// PrivateError reports a host that is not on the public internet. Nothing was sent to it.
type PrivateError struct {
	Host    string
	Address netip.AddrPort
}

func (e *PrivateError) Error() string {
	return fmt.Sprintf("%s is at %s, a loopback, private or link-local address", e.Host, e.Address)
}
