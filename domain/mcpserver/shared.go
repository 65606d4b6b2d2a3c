package mcpserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/textproto"
	"slices"
	"strings"

	"mirror/domain/jsonfile"
)

// maxShared bounds the servers of one .mcp.json.
const maxShared = 200

// sharedEntry is a server in .mcp.json. Other agents read that file too, so
// fields that mirror does not know are left to them.
type sharedEntry struct {
	Type, URL, Command string
	Args               []string
	Env, Headers       map[string]string
	OAuth              struct {
		ClientID     string
		CallbackPort uint16
	}
	Limits
}

// ParseShared reads a .mcp.json. One bad server does not spoil the others.
func ParseShared(path string, data []byte, env Env) ([]Definition, error) {
	var file struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	var keys map[string]json.RawMessage
	if err := cmp.Or(jsonfile.Decode(path, data, &file), jsonfile.Decode(path, data, &keys)); err != nil {
		return nil, err
	}
	if file.Servers == nil && len(keys) > 0 {
		return nil, fmt.Errorf(`%s: put the servers under "mcpServers", as in {"mcpServers": {"name": {"command": "…"}}}`, path)
	}
	if len(file.Servers) > maxShared {
		return nil, fmt.Errorf("%s has more than %d servers; remove some", path, maxShared)
	}
	var definitions []Definition
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		raw := file.Servers[name]
		d := Definition{Name: fmt.Sprintf("%.*s", maxServerName, cmp.Or(clean(name), "_")), Source: path, Text: canonical(raw)}
		var entry sharedEntry
		err := jsonfile.Decode(path, raw, &entry)
		if wrong, ok := errors.AsType[*jsonfile.Error](err); ok {
			err = errors.New(wrong.Reason)
		} else {
			err = d.takeShared(entry, env)
		}
		if err != nil {
			d.Fault = fmt.Errorf("%s, server %s: %w", path, d.Name, err)
		}
		definitions = append(definitions, d)
	}
	return definitions, nil
}

func (d *Definition) takeShared(entry sharedEntry, env Env) (err error) {
	if kind := strings.ToLower(strings.TrimSpace(entry.Type)); !slices.Contains([]string{"", "stdio", "http", "streamable-http", "streamablehttp"}, kind) {
		return errors.New(`"type" must be "stdio" or "http". For an "sse" server, use its Streamable HTTP address, which often ends in /mcp`)
	}
	expand := func(field, text string) string {
		expanded, missing := d.expand(text, env)
		if missing != "" && err == nil {
			err = fmt.Errorf("%q refers to %s, which is not set. Export it in the shell that starts mirror, or write ${%[2]s:-default}", field, missing)
		}
		return expanded
	}
	d.URL, d.Command = strings.TrimSpace(expand("url", entry.URL)), strings.TrimSpace(expand("command", entry.Command))
	for _, arg := range entry.Args {
		d.Args = append(d.Args, expand("args", arg))
	}
	d.Env, d.Headers = map[string]string{}, map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(entry.Env)) {
		d.Env[key] = expand("env."+key, entry.Env[key])
	}
	for _, key := range slices.Sorted(maps.Keys(entry.Headers)) {
		d.Headers[textproto.CanonicalMIMEHeaderKey(strings.TrimSpace(key))] = strings.TrimSpace(expand("headers."+key, entry.Headers[key]))
	}
	// The address is in the name, so that no project shares the sign-in of another server.
	d.OAuth = OAuth{Credential: d.Name + "-" + digest(d.URL)[:8], ClientID: expand("oauth.clientId", entry.OAuth.ClientID), CallbackPort: int(entry.OAuth.CallbackPort)}
	return cmp.Or(err, d.checkTransport(len(d.Headers) > 0 || d.OAuth.ClientID != ""), d.limit(entry.Limits))
}

// expand replaces ${NAME} and ${NAME:-default}, and names a variable that has no value.
func (d *Definition) expand(text string, env Env) (expanded, missing string) {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		reference, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return out.String() + text, missing
		}
		name, fallback, hasFallback := strings.Cut(reference, ":-")
		value, set := env(strings.TrimPrefix(name, "env:"))
		switch {
		case value == "" && hasFallback:
			value = fallback
		case !set:
			missing = cmp.Or(missing, name)
		case !slices.Contains([]string{"HOME", "PWD", "PATH", "USER"}, name):
			d.keepSecret(value)
		}
		out.WriteString(before)
		out.WriteString(value)
		text = after
	}
}
