package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"mirror/domain/mcpserver"
)

func env(name string) (string, bool) {
	value, set := map[string]string{"MY_KEY": "the-secret-value", "EMPTY": ""}[name]
	return value, set
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(mcpserver.Definition{}, "Text", "Source")); diff != "" {
		t.Fatal(diff)
	}
}

func TestEveryFieldIsReadHoweverTheFileWasSaved(t *testing.T) {
	for text, want := range map[string]mcpserver.Definition{
		"{\n\"command\": \"npx\",\n\"args\": [\"-y\"], \"env\": {\"API_KEY\": \" MY_KEY\"},\n\"enabledTools\": [\"a\"], \"startupTimeoutSeconds\": 1.5, \"toolTimeoutSeconds\": 60}": {
			Name: "s", Command: "npx", Args: []string{"-y"}, Env: map[string]string{"API_KEY": "the-secret-value"}, OAuth: mcpserver.OAuth{Credential: "s"},
			EnabledTools: []string{"a"}, StartupTimeout: 1500 * time.Millisecond, ToolTimeout: time.Minute, Secrets: []string{"the-secret-value"},
		},
		`{"URL": " http://[::1]:9/mcp ", "auth": {"type": "Bearer", "tokenEnvVar": "MY_KEY"}}`: {
			Name: "s", URL: "http://[::1]:9/mcp", Headers: map[string]string{"Authorization": "Bearer the-secret-value"}, Secrets: []string{"the-secret-value"},
		},
		`{"url": "https://a.test/mcp", "auth": {"type": "oauth", "clientId": "me", "credential": "c"}}`: {
			Name: "s", URL: "https://a.test/mcp", OAuth: mcpserver.OAuth{Credential: "c", ClientID: "me"},
		},
		`{"url": "http://a.test/mcp"}`: {Name: "s", URL: "http://a.test/mcp"},
	} {
		clean := mcpserver.Parse("s", "s.json", []byte(text), env)
		saved := mcpserver.Parse("s", "s.json", []byte("\uFEFF\r\n"+strings.ReplaceAll(text, "\n", "\r\n")+" \r\n"), env)
		expect(t, clean, want)
		expect(t, saved, want)
		expect(t, saved.Fingerprint(), clean.Fingerprint())
	}
}

func TestAnEmptyListOfToolsOffersNone(t *testing.T) {
	expect(t, mcpserver.Parse("s", "s.json", []byte(`{"command": "x", "enabledTools": []}`), env).Offers("a"), false)
	expect(t, mcpserver.Parse("s", "s.json", []byte(`{"command": "x"}`), env).Offers("a"), true)
}

func TestAFaultNamesTheFileAndTheFieldButNoSecret(t *testing.T) {
	const bearer = `{"url": "https://a.test", "auth": {"type": "bearer", "tokenEnvVar": %q}}`
	for text, want := range map[string]string{
		``: `needs "url"`,
		`{"url": "https://a.test", "command": "x"}`:                                  `both "url" and "command"`,
		`{"mcpServers": {"s": {"command": "x"}}}`:                                    `remove the "mcpServers" wrapper`,
		`{"command": "x", "enabled_tools": []}`:                                      `"enabled_tools" is not a field`,
		`{"command": "x", "args": "-y"}`:                                             `: "args" cannot be a JSON string; write a list in [ ]`,
		`{"command": "x", "toolTimeoutSeconds": "9"}`:                                `: "toolTimeoutSeconds" cannot be a JSON string; write a number`,
		`{"command": "x", "toolTimeoutSeconds": 0}`:                                  `"toolTimeoutSeconds" must be`,
		`{"command": "x", "env": {"K": "UNSET_KEY"}}`:                                `"env.K" names UNSET_KEY, which is not set`,
		`{"command": "x", "env": {"K": "ghp_SECRET12"}}`:                             `"env.K" must be the bare name`,
		`{"url": "a.test/SECRET"}`:                                                   `"url" must be an address`,
		`{"url": "http://localhost.a.test", "auth": {"type": "oauth"}}`:              `must use HTTPS`,
		`{"url": "https://a.test", "auth": {"type": "SECRET"}}`:                      `"auth.type" must be`,
		`{"url": "https://a.test", "auth": {"token": "SECRET"}}`:                     `"token" is not a field`,
		`{"url": "https://a.test", "auth": {"type": "oauth", "credential": "../x"}}`: `"auth.credential" must be`,
		fmt.Sprintf(bearer, "sk-SECRET"):                                             `"auth.tokenEnvVar" must be the bare name`,
		fmt.Sprintf(bearer, "AKIASECRETNN7EXAMPLE"):                                  `"auth.tokenEnvVar" must be the bare name`,
		fmt.Sprintf(bearer, "EMPTY"):                                                 `names EMPTY, which is not set`,
	} {
		faulty := mcpserver.Parse("s", "/m/s.json", []byte(text), env)
		expect(t, faulty.OAuth, mcpserver.OAuth{Credential: "s"})
		got := fmt.Sprint(faulty.Fault)
		if !strings.HasPrefix(got, "/m/s.json") || !strings.Contains(got, want) || strings.Contains(got, "SECRET") {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestASharedFileExpandsVariablesAndKeepsFaultsApart(t *testing.T) {
	servers, err := mcpserver.ParseShared("/p/.mcp.json", []byte("\uFEFF"+`{"mcpServers": {
		"a b": {"type": "http", "url": "https://${HOST:-a.test}/mcp", "headers": {"authorization": "Bearer ${MY_KEY}"}, "theirs": 1},
		"c": {"command": "x", "args": ["${UNSET}"]},
		"d": {"type": "sse", "url": "https://a.test/sse"},
		"e": {"url": "http://a.test", "headers": {"X-Key": "${MY_KEY}"}},
		"f": []}}`), env)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, servers[0], mcpserver.Definition{
		Name: "a_b", URL: "https://a.test/mcp", Headers: map[string]string{"Authorization": "Bearer the-secret-value"}, Secrets: []string{"the-secret-value"},
	})
	for i, want := range []string{`server c: "args" refers to UNSET`, `server d: "type" must be`, `server e: "url" must use HTTPS`, "server f: a JSON array"} {
		if got := fmt.Sprint(servers[i+1].Fault); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestQualifiedNamesAreDistinctAndFitEveryProvider(t *testing.T) {
	expect(t, mcpserver.Qualify("s", []string{"a.b", "c_d"}), []string{"mcp__s__a_b", "mcp__s__c_d"})
	random, valid := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`^mcp__s+__[\w-]*$`)
	for range 200 {
		var names []string
		for _, end := range []string{"", "_", ".", "/", "é", "_x", " x"} {
			names = append(names, strings.Repeat("n", random.IntN(3)*30)+end)
		}
		seen := map[string]bool{}
		for _, name := range mcpserver.Qualify(strings.Repeat("s", 1+random.IntN(40)), names) {
			if seen[name] || len(name) > 64 || !valid.MatchString(name) {
				t.Fatalf("%q, from %q", name, names)
			}
			seen[name] = true
		}
	}
}

func TestParametersAreAlwaysAPlainObject(t *testing.T) {
	for schema, want := range map[string]string{
		`null`: `{"properties":{},"type":"object"}`,
		`{"anyOf":[{"properties":{"a":{}}},true],"properties":{"b":{}},"required":["b"]}`: `{"properties":{"a":{},"b":{}},"required":["b"],"type":"object"}`,
	} {
		expect(t, string(mcpserver.Parameters(json.RawMessage(schema))), want)
	}
}
