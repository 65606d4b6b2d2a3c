package web

import (
	"slices"
	"sync"

	"mirror/ports"
)

const maxCachedPages, maxCachedBytes = 32, 16 << 20

type cacheKey struct{ workspace, url string }

type cached struct {
	key  cacheKey
	page ports.Page
}

// cache holds the last pages read, so that searching or paging one sees the same text.
type cache struct {
	mu sync.Mutex
	// pages has the newest first.
	pages []cached
}

func (c *cache) get(key cacheKey) (ports.Page, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.pages, func(other cached) bool { return other.key == key }); at >= 0 {
		return c.pages[at].page, true
	}
	return ports.Page{}, false
}

func (c *cache) put(key cacheKey, page ports.Page) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept, size := []cached{{key, page}}, len(page.Text)
	for _, other := range c.pages {
		if other.key != key && len(kept) < maxCachedPages && size+len(other.page.Text) <= maxCachedBytes {
			kept, size = append(kept, other), size+len(other.page.Text)
		}
	}
	c.pages = kept
}
