// Package web reads pages, directly or through Firecrawl.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"time"

	"mirror/domain/network"
	"mirror/ports"
)

const (
	maxBody      = 10 << 20
	maxRedirects = 10
	fetchTimeout = 30 * time.Second
	// dialTimeout leaves time for a host's other addresses.
	dialTimeout = 7 * time.Second
)

// Reader implements ports.Web.
type Reader struct {
	// Resolve and Dial are its only ways to the network.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// Proxy, if set, names the proxy that other requests take. It only explains a failure.
	Proxy func(*http.Request) (*url.URL, error)
}

// NewReader returns a reader on the system's resolver.
func NewReader() *Reader {
	return &Reader{Resolve: net.DefaultResolver.LookupNetIP, Dial: (&net.Dialer{Timeout: dialTimeout}).DialContext, Proxy: http.ProxyFromEnvironment}
}

// Fetch implements ports.Web. It shares no connection with another call, whose
// allowance may differ, and uses no proxy, behind which the address is unknown.
func (r *Reader) Fetch(ctx context.Context, address string, allowed []netip.AddrPort) (ports.Page, error) {
	client := &http.Client{
		Timeout: fetchTimeout,
		Transport: &http.Transport{
			DialContext:       func(ctx context.Context, _, target string) (net.Conn, error) { return r.connect(ctx, target, allowed) },
			DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 256 << 10,
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if next.Header.Del("Referer"); len(via) > maxRedirects {
				return fmt.Errorf("it redirects more than %d times", maxRedirects)
			}
			return nil
		},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return ports.Page{}, err
	}
	request.Header.Set("User-Agent", "mirror")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.5")
	response, err := client.Do(request)
	if err != nil {
		return ports.Page{}, r.explain(request, cause(err, fetchTimeout))
	}
	defer response.Body.Close()
	body, err := readBody(response.Body)
	if err != nil {
		return ports.Page{}, cause(err, fetchTimeout)
	}
	page := ports.Page{URL: response.Request.URL.String(), Status: response.StatusCode}
	page.Title, page.Text, err = toText(ctx, body, response.Header.Get("Content-Type"), response.Request.URL)
	return page, err
}

// explain names the likely cause where a network lets nothing out but through its proxy.
func (r *Reader) explain(request *http.Request, err error) error {
	if _, unreachable := errors.AsType[net.Error](err); unreachable && r.Proxy != nil {
		if proxy, _ := r.Proxy(request); proxy != nil {
			return fmt.Errorf("%w. Pages are not read through your proxy, which would hide private addresses. Set FIRECRAWL_API_KEY, or fetch it with a command", err)
		}
	}
	return err
}

// connect dials the very address that it checked, so a second look-up cannot change the answer.
func (r *Reader) connect(ctx context.Context, hostPort string, allowed []netip.AddrPort) (net.Conn, error) {
	host, portText, _ := net.SplitHostPort(hostPort) // net/http has put the two together
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%s is not a port", portText)
	}
	targets := network.Literal(hostPort)
	if len(targets) == 0 {
		addresses, err := r.Resolve(ctx, "ip", host)
		if err != nil {
			return nil, err
		}
		for _, address := range addresses {
			targets = append(targets, netip.AddrPortFrom(address.Unmap(), uint16(port)))
		}
	}
	var failure error
	for _, target := range targets {
		if network.IsPublic(target.Addr()) || slices.Contains(allowed, target) {
			connection, err := r.Dial(ctx, "tcp", target.String())
			if err == nil {
				return connection, nil
			}
			failure = err
		} else if failure == nil {
			failure = &ports.PrivateError{Host: host, Address: target}
		}
	}
	return nil, failure
}

func readBody(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxBody+1))
	if len(data) > maxBody {
		return nil, fmt.Errorf("%w: it is over %d MB", ports.ErrTooLarge, maxBody>>20)
	}
	return data, err
}

// cause takes off what net/http wraps around a failure.
func cause(err error, limit time.Duration) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if _, dialling := errors.AsType[*net.OpError](err); !dialling && errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no whole answer came within %.0f seconds", limit.Seconds())
	}
	return err
}
