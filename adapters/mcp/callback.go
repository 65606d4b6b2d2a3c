package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"mirror/domain/mcpserver"
	"mirror/ports"
)

const (
	callbackPath = "/oauth/callback"
	// registeredPort is in the redirect address of a client that was registered beforehand.
	registeredPort = 8765
	signInTimeout  = 10 * time.Minute
)

// callback is where the browser comes back to.
type callback struct {
	listener net.Listener
	address  string
}

func listen(client mcpserver.OAuth) (*callback, error) {
	host, port := "127.0.0.1", client.CallbackPort
	if client.ClientID != "" {
		host, port = "localhost", cmp.Or(port, registeredPort)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, fmt.Errorf(`cannot wait for the browser: %w. Close what uses that port, or set "auth.callbackPort"`, err)
	}
	return &callback{listener, fmt.Sprintf("http://%s:%d%s", host, listener.Addr().(*net.TCPAddr).Port, callbackPath)}, nil
}

func (c *callback) close() { _ = c.listener.Close() }

// await returns the first answer to this very sign-in, from the browser or pasted.
func (c *callback) await(ctx context.Context, host ports.MCPHost, link string) (*auth.AuthorizationResult, error) {
	asked, err := url.Parse(link)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeoutCause(ctx, signInTimeout, errors.New("the browser did not come back within 10 minutes"))
	defer stop()
	answers := make(chan url.Values, 1)
	accept := func(address string) error {
		back, err := url.Parse(strings.Trim(address, " \t\r\n\"'<>"))
		if err != nil || back.Query().Get("state") != asked.Query().Get("state") {
			return errors.New("that is not the address that this sign-in ended at. It starts with " + c.address + "?")
		}
		select {
		case answers <- back.Query():
		default:
		}
		stop()
		return nil
	}
	server := &http.Server{ReadHeaderTimeout: authTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if accept(r.URL.String()) != nil {
			http.Error(w, "This is not the sign-in that mirror is waiting for.", http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "You can close this page and go back to mirror.\n")
	})}
	go func() { _ = server.Serve(c.listener) }()
	defer func() {
		ctx, cancel := context.WithTimeout(context.Background(), farewell)
		defer cancel()
		_, _ = server.Shutdown(ctx), server.Close()
	}()
	err = host.SignIn(ctx, link, accept)
	select {
	case query := <-answers:
		if query.Get("code") == "" {
			return nil, fmt.Errorf("the service said %.300q", cmp.Or(query.Get("error_description"), query.Get("error"), "no"))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
	default:
		return nil, cmp.Or(context.Cause(ctx), err)
	}
}
