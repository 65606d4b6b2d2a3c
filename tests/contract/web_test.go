package contract_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"mirror/adapters/fake"
	"mirror/adapters/web"
	"mirror/ports"
)

// toyInternet is a reader whose names resolve from a table, and whose every connection ends at one loopback server.
type toyInternet struct {
	web.Reader
	mu      sync.Mutex
	dialled []string
}

func newToyInternet(t *testing.T, serve http.HandlerFunc) *toyInternet {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	toy := &toyInternet{}
	names := map[string][]string{
		"public.example": {"192.0.2.1"}, "inside.example": {"10.0.0.5"}, "mapped.example": {"::ffff:192.168.0.1"},
		"both.example": {"10.0.0.5 192.0.2.2"}, "fickle.example": {"192.0.2.3", "127.0.0.1"},
	}
	toy.Resolve = func(_ context.Context, _, host string) (addresses []netip.Addr, err error) {
		toy.mu.Lock()
		defer toy.mu.Unlock()
		answers := names[host]
		if answers == nil {
			return nil, errors.New("no such host")
		}
		names[host] = append(answers[1:], answers[0])
		for address := range strings.FieldsSeq(answers[0]) {
			addresses = append(addresses, netip.MustParseAddr(address))
		}
		return addresses, nil
	}
	toy.Dial = func(_ context.Context, network, address string) (net.Conn, error) {
		toy.mu.Lock()
		defer toy.mu.Unlock()
		toy.dialled = append(toy.dialled, address)
		return net.Dial(network, server.Listener.Addr().String())
	}
	return toy
}

func servePage(w http.ResponseWriter, r *http.Request) {
	switch to := r.URL.Query().Get("to"); {
	case to != "":
		http.Redirect(w, r, to, http.StatusFound)
	case r.URL.Path == "/loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case r.URL.Path == "/":
		fmt.Fprint(w, "<html><title>Home</title><h1>Hello</h1>")
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func TestAPageIsFetchedOnlyFromPublicOrAllowedAddresses(t *testing.T) {
	public := ports.Page{URL: "http://public.example/", Title: "Home", Text: "# Hello", Status: 200}
	inside, at := public, netip.MustParseAddrPort("10.0.0.5:80")
	inside.URL = "http://inside.example/"
	twin := &fake.Web{}
	twin.Host("192.0.2.1:80", public)
	twin.Host(at.String(), inside)
	for name, reader := range map[string]ports.Web{"http": newToyInternet(t, servePage), "fake": twin} {
		t.Run(name, func(t *testing.T) {
			for _, want := range []ports.Page{public, inside, {URL: public.URL + "gone", Status: 404}} {
				page, err := reader.Fetch(t.Context(), want.URL, []netip.AddrPort{at})
				failsWith(t, err, nil)
				same(t, page, want)
			}
			_, err := reader.Fetch(t.Context(), inside.URL, []netip.AddrPort{netip.AddrPortFrom(at.Addr(), 81)})
			if refusal, ok := errors.AsType[*ports.PrivateError](err); !ok || *refusal != (ports.PrivateError{Host: "inside.example", Address: at}) {
				t.Fatalf("got %v", err)
			}
		})
	}
}

func TestTheGuardChecksEachAddressThatWouldBeDialled(t *testing.T) {
	const first = "192.0.2.1:80"
	for url, want := range map[string][]string{
		"http://127.0.0.1:8080/":                            {"refused 127.0.0.1:8080"},
		"http://[::ffff:10.0.0.1]/":                         {"refused 10.0.0.1:80"},
		"https://mapped.example/":                           {"refused 192.168.0.1:443"},
		"http://both.example/":                              {"192.0.2.2:80"},
		"http://public.example/?to=http://inside.example/":  {first, "refused 10.0.0.5:80"},
		"http://public.example/?to=http://localhost:9/":     {first, "refused 127.0.0.1:9"},
		"http://public.example/?to=http://169.254.1.1/":     {first, "refused 169.254.1.1:80"},
		"http://public.example/?to=http://[fd00::1]:8080/x": {first, "refused [fd00::1]:8080"},
		"http://fickle.example/?to=/":                       {"192.0.2.3:80", "refused 127.0.0.1:80"},
	} {
		toy := newToyInternet(t, servePage)
		_, err := toy.Fetch(t.Context(), url, nil)
		if refusal, ok := errors.AsType[*ports.PrivateError](err); ok {
			toy.dialled, err = append(toy.dialled, "refused "+refusal.Address.String()), nil
		}
		failsWith(t, err, nil)
		same(t, toy.dialled, want)
	}
}

func TestPagesBecomeTextOrAClearRefusal(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html", padding + `<nav>Menu</nav><script>x()</script><p>café <a href="b?c">link</a><img src="data:x"><pre><code>a &lt; b</code></pre>`,
			"café [link](http://public.example/docs/b?c)\n\n```\na < b\n```"},
		{"text/html", "<table><tr><th>a<th>b<tr><td>1<td>2</table>", "| a | b |\n|---|---|\n| 1 | 2 |"},
		{"text/html", "<table><tr><td colspan=999999999 rowspan=999999999>a<td>b</table>", "a b"},
		{"text/html", strings.Repeat("<blockquote>", 400) + "a_b *c*", strings.Repeat("> ", 10) + "a_b *c*"},
		{"text/html; charset=ISO-8859-1", "<p>caf\xe9", "café"},
		{"text/html", "<meta charset=shift_jis><p>\x93\xfa\x96\x7b", "日本"},
		{"application/json", `{"a":"<b>"}`, `{"a":"<b>"}`},
		{"application/pdf", "%PDF-1.7", "it is application/pdf, not text: download it with bash if you need it"},
		{"text/plain", strings.Repeat("x", 11<<20), "the file is too large: it is over 10 MB"},
	} {
		page, err := newToyInternet(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.contentType)
			fmt.Fprint(w, c.body)
		}).Fetch(t.Context(), "http://public.example/docs/a", nil)
		if err != nil {
			page.Text = err.Error()
		}
		same(t, page.Text, c.want)
	}
	_, err := newToyInternet(t, servePage).Fetch(t.Context(), "http://public.example/loop", nil)
	same(t, fmt.Sprint(err), "it redirects more than 10 times")
}

// firecrawlAt returns the adapter on a strict server, which first fails with each of the statuses.
func firecrawlAt(t *testing.T, clock ports.Clock, statuses ...int) ports.Crawler {
	answers := map[string]string{
		`/v2/search {"limit":1,"query":"Hello","sources":["web"]}`:                             `{"web":[{"url":"https://a.example","title":"A","description":"Hello","position":1}]}`,
		`/v2/search {"limit":1,"query":"none","sources":["web"]}`:                              `{}`,
		`/v2/scrape {"formats":["markdown"],"onlyMainContent":true,"url":"https://a.example"}`: `{"markdown":"Hello","metadata":{"title":"A","statusCode":200}}`,
		`/v2/scrape {"formats":["markdown"],"onlyMainContent":true,"url":"https://b.example"}`: `{"metadata":{"title":["x","y"],"statusCode":404}}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&body)
		status, key := http.StatusBadRequest, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if data, known := answers[r.URL.Path+" "+string(body)]; len(statuses) > 0 {
			status, statuses = statuses[0], statuses[1:]
		} else if key != fake.CrawlerKey {
			status = http.StatusUnauthorized
		} else if known && r.Method == http.MethodPost {
			fmt.Fprintf(w, `{"success":true,"data":%s}`, data)
			return
		}
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"success":false,"error":"Not for %s."}`, key)
	}))
	t.Cleanup(server.Close)
	return web.NewFirecrawl(func(string) (string, bool) { return server.URL + "/", true }, clock)
}

func TestACrawlerSearchesAndScrapesWithItsKey(t *testing.T) {
	page, twin := ports.Page{URL: "https://a.example", Title: "A", Text: "Hello", Status: 200}, &fake.Web{}
	twin.Host("192.0.2.1:443", page)
	for name, crawler := range map[string]ports.Crawler{"firecrawl": firecrawlAt(t, &fake.Clock{}), "fake": twin} {
		t.Run(name, func(t *testing.T) {
			for query, want := range map[string][]ports.SearchResult{"Hello": {{Title: "A", Link: page.URL, Snippet: "Hello"}}, "none": nil} {
				results, err := crawler.Search(t.Context(), fake.CrawlerKey, query, 1)
				failsWith(t, err, nil)
				same(t, results, want)
			}
			for _, want := range []ports.Page{page, {URL: "https://b.example", Status: 404}} {
				got, err := crawler.Scrape(t.Context(), fake.CrawlerKey, want.URL)
				failsWith(t, err, nil)
				same(t, got, want)
			}
			_, err := crawler.Scrape(t.Context(), "fc-wrong", page.URL)
			if text := fmt.Sprint(err); !strings.Contains(text, "check FIRECRAWL_API_KEY") || strings.Contains(text, "fc-wrong") {
				t.Fatal(text)
			}
		})
	}
}

func TestFirecrawlIsRetriedTwiceForPassingFaultsOnly(t *testing.T) {
	for _, c := range []struct {
		statuses []int
		waited   time.Duration
		want     string
	}{
		{[]int{429, 503}, 3 * time.Second, "<nil>"},
		{[]int{500, 500, 502}, 3 * time.Second, "the call to Firecrawl failed (HTTP 502): Not for [key]"},
		{[]int{402}, 0, "the call to Firecrawl failed (HTTP 402): Not for [key]. The user's Firecrawl account needs more credits"},
	} {
		clock := &fake.Clock{}
		start := clock.Now()
		_, err := firecrawlAt(t, clock, c.statuses...).Search(t.Context(), fake.CrawlerKey, "Hello", 1)
		same(t, []any{clock.Now().Sub(start), fmt.Sprint(err)}, []any{c.waited, c.want})
	}
}

func TestAnUnreachablePageNamesTheProxyThatWasNotUsed(t *testing.T) {
	for proxy, named := range map[*url.URL]bool{nil: false, {Host: "proxy.example:3128"}: true} {
		reader := &web.Reader{
			Resolve: func(context.Context, string, string) ([]netip.Addr, error) {
				return nil, &net.DNSError{Err: "no such host"}
			},
			Proxy: http.ProxyURL(proxy),
		}
		_, err := reader.Fetch(t.Context(), "https://public.example/", nil)
		same(t, strings.Contains(err.Error(), "not read through your proxy"), named)
	}
}
