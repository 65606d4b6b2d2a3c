// Package mcpserver reads the definitions of MCP servers, and names their tools.
package mcpserver

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
)

// The timeouts of a definition that sets none.
const (
	DefaultStartupTimeout = 15 * time.Second
	DefaultToolTimeout    = 300 * time.Second
)

// Definition is a server, with its variables looked up.
type Definition struct {
	Name string
	// Source is the file that defines it, or whatever else supplies it.
	Source string
	// Fault, if set, says why it cannot be used. It never quotes a secret.
	Fault error
	// Text is the definition as it was written, indented, with no variable looked up.
	Text string

	// URL and Headers are for Streamable HTTP.
	URL     string
	Headers map[string]string
	OAuth   OAuth
	// Command, Args and Env are for a program.
	Command string
	Args    []string
	Env     map[string]string

	// EnabledTools, unless nil, are the only tools to offer.
	EnabledTools []string
	// A zero timeout means the default.
	StartupTimeout, ToolTimeout time.Duration
	// Secrets are the values that came from variables.
	Secrets []string
}

// OAuth is how to sign in, should the server ask for it.
type OAuth struct {
	// Credential names the saved sign-in. Without it, mirror does not sign in.
	Credential string
	// ClientID is empty for a service that registers clients as they come.
	ClientID, ClientSecret string
	CallbackPort           int
}

// Env looks up an environment variable.
type Env func(name string) (value string, set bool)

// Fingerprint changes with anything that the definition says, but not with its layout.
func (d Definition) Fingerprint() string { return digest(d.Text) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// canonical indents valid JSON and sorts its keys.
func canonical(raw []byte) string {
	var value any
	_ = json.Unmarshal(raw, &value)
	return indent(value)
}

func indent(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

// Target says how the server is reached, without the parts that may hold a secret.
func (d Definition) Target() string {
	if address, err := url.Parse(d.URL); err == nil && d.URL != "" {
		return d.Redact("http " + address.Host)
	}
	if d.Command == "" {
		return ""
	}
	return d.Redact("stdio " + path.Base(d.Command))
}

// Offers reports whether a tool of the server is to be offered.
func (d Definition) Offers(tool string) bool {
	return d.EnabledTools == nil || slices.ContainsFunc(d.EnabledTools, func(name string) bool {
		return strings.EqualFold(strings.TrimSpace(name), tool)
	})
}

// Redact takes the values of variables out of a message.
func (d Definition) Redact(text string) string {
	for _, secret := range d.Secrets {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	return text
}

// keepSecret leaves out a value so short that hiding it would only garble messages.
func (d *Definition) keepSecret(value string) {
	if len(value) >= 8 {
		d.Secrets = append(d.Secrets, value)
	}
}

// checkTransport applies the rules that both kinds of file share.
func (d *Definition) checkTransport(authenticates bool) error {
	switch {
	case d.URL != "" && d.Command != "":
		return errors.New(`it sets both "url" and "command"; keep "url" for a remote server or "command" for a local one`)
	case d.URL == "" && d.Command == "":
		return errors.New(`it needs "url" for a remote server or "command" for a local one`)
	case d.URL == "" && authenticates:
		return errors.New(`authentication goes only with "url"; give a local server its key in "env"`)
	case d.URL == "":
		return nil
	case len(d.Args)+len(d.Env) > 0:
		return errors.New(`"args" and "env" go only with "command"; remove them`)
	}
	address, err := url.Parse(d.URL)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New(`"url" must be an address such as https://mcp.example.com/mcp`)
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	private := address.Scheme == "https" || ip.IsLoopback() || strings.EqualFold(address.Hostname(), "localhost")
	if !private && (authenticates || address.User != nil) {
		return errors.New(`"url" must use HTTPS, since the server uses authentication and is not on this machine`)
	}
	if !private || d.Headers["Authorization"] != "" {
		d.OAuth = OAuth{}
	}
	return nil
}
