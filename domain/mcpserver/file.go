package mcpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"mirror/domain/jsonfile"
)

// File is the form of a file that defines one server.
type File struct {
	URL     string   `json:"url,omitempty"`
	Auth    Auth     `json:"auth,omitzero"`
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	// Env maps each variable that the server sees to one of the user's.
	Env map[string]string `json:"env,omitempty"`
	Limits
}

// Auth is the "auth" of a File.
type Auth struct {
	Type               string `json:"type"`
	TokenEnvVar        string `json:"tokenEnvVar,omitempty"`
	ClientID           string `json:"clientId,omitempty"`
	ClientSecretEnvVar string `json:"clientSecretEnvVar,omitempty"`
	CallbackPort       uint16 `json:"callbackPort,omitzero"`
	Credential         string `json:"credential,omitempty"`
}

// Limits are the optional settings of both kinds of file.
type Limits struct {
	EnabledTools   []string `json:"enabledTools,omitzero"`
	StartupTimeout *float64 `json:"startupTimeoutSeconds,omitempty"`
	ToolTimeout    *float64 `json:"toolTimeoutSeconds,omitempty"`
}

// Encode returns the file's content.
func (f File) Encode() []byte { return []byte(indent(f) + "\n") }

// Parse reads a file that defines one server. What is wrong with it is in Fault.
func Parse(name, path string, data []byte, env Env) Definition {
	// Even a faulty file may have a sign-in to delete.
	own := OAuth{Credential: name}
	d := Definition{Name: name, Source: path, OAuth: own}
	var file struct {
		File
		Wrapper json.RawMessage `json:"mcpServers"`
		// Definitions that are copied from elsewhere have these, and they do no harm.
		Type, Description string
	}
	if d.Fault = jsonfile.Decode(path, data, &file); d.Fault != nil {
		return d
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	// A misspelt "enabledTools" would offer every tool.
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	err := CheckName(name)
	if unknown := strict.Decode(&file); file.Wrapper != nil {
		err = errors.New(`remove the "mcpServers" wrapper, since this file describes one server; or move it to ~/.mirror/.mcp.json`)
	} else if _, field, found := strings.Cut(fmt.Sprint(unknown), "unknown field "); found {
		err = fmt.Errorf("%s is not a field. Use url, auth (type, tokenEnvVar, clientId), command, args, env, enabledTools, startupTimeoutSeconds and toolTimeoutSeconds", field)
	}
	if err == nil {
		err = d.take(file.File, env)
	}
	if d.Text = canonical(data); err != nil {
		d.Fault, d.OAuth = fmt.Errorf("%s: %w", path, err), own
	}
	return d
}

func (d *Definition) take(file File, env Env) (err error) {
	d.URL, d.Command, d.Args, d.Env = strings.TrimSpace(file.URL), strings.TrimSpace(file.Command), file.Args, file.Env
	auth := file.Auth
	d.OAuth = OAuth{Credential: cmp.Or(auth.Credential, d.Name), ClientID: strings.TrimSpace(auth.ClientID), CallbackPort: int(auth.CallbackPort)}
	if err := cmp.Or(d.checkTransport(auth != Auth{}), d.limit(file.Limits)); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(d.Env)) {
		if !isVariable(key) {
			return errors.New(`each key of "env" must be the name of a variable, such as API_KEY`)
		}
		if d.Env[key], err = d.lookUp("env."+key, d.Env[key], env); err != nil {
			return err
		}
	}
	switch kind := strings.ToLower(strings.TrimSpace(auth.Type)); {
	case kind == "bearer":
		var token string
		token, err = d.lookUp("auth.tokenEnvVar", auth.TokenEnvVar, env)
		d.Headers, d.OAuth = map[string]string{"Authorization": "Bearer " + strings.TrimSpace(token)}, OAuth{}
	case auth == Auth{}:
	case kind != "oauth":
		err = errors.New(`"auth.type" must be "bearer" or "oauth"`)
	case CheckName(d.OAuth.Credential) != nil:
		err = errors.New(`"auth.credential" must be a name of letters, digits, - and _`)
	case auth.ClientSecretEnvVar != "":
		d.OAuth.ClientSecret, err = d.lookUp("auth.clientSecretEnvVar", auth.ClientSecretEnvVar, env)
	}
	return err
}

// lookUp quotes a name only if it cannot be a secret that was put in its place.
func (d *Definition) lookUp(field, name string, env Env) (string, error) {
	name = strings.TrimSpace(name)
	if value, _ := env(name); strings.TrimSpace(value) != "" {
		d.keepSecret(strings.TrimSpace(value))
		return value, nil
	}
	if plain, _ := regexp.MatchString(`^_*[A-Z]{1,14}[0-9]{0,3}(_+[A-Z]{0,14}[0-9]{0,3})*$`, name); plain {
		return "", fmt.Errorf("%q names %s, which is not set. Export it in the shell that starts mirror", field, name)
	}
	return "", fmt.Errorf("%q must be the bare name of a variable that is set, such as MY_MCP_KEY, and never the value itself. Export the value, and put that name here", field)
}

func (d *Definition) limit(limits Limits) error {
	const day = 24 * 60 * 60
	timeout := func(field string, seconds *float64, into *time.Duration) error {
		if seconds == nil {
			return nil
		}
		if *into = time.Duration(*seconds * float64(time.Second)); *seconds < 0.001 || *seconds > day {
			return fmt.Errorf("%q must be a number of seconds above 0 and up to %d", field, day)
		}
		return nil
	}
	d.EnabledTools = limits.EnabledTools
	return cmp.Or(timeout("startupTimeoutSeconds", limits.StartupTimeout, &d.StartupTimeout), timeout("toolTimeoutSeconds", limits.ToolTimeout, &d.ToolTimeout))
}

func isVariable(name string) bool {
	return name != "" && name == clean(name) && !strings.Contains(name, "-")
}
