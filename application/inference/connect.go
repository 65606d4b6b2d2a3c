package inference

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"mirror/domain/model"
	"mirror/domain/setting"
	"mirror/ports"
)

// keyHostsSetting records, by origin, whether OPENROUTER_API_KEY may go to a custom server.
func keyHostsSetting() setting.Field {
	return setting.Field{
		Key: "openrouter_key_hosts", Kind: setting.Object,
		Help: "Whether OPENROUTER_API_KEY may go to a custom Chat Completions server, by origin. mirror asks once for each.",
	}
}

// access is what is at hand for reaching a server, without asking anyone.
type access struct {
	model.Endpoint
	// source says where the key came from.
	source string
	// withheld means that there is a key, which may go here only if the user agrees.
	// While undecided, they have not been asked.
	withheld, undecided bool
}

// noKeyError reports a vendor that cannot be used until it has a key.
type noKeyError struct{ service model.Service }

func (e *noKeyError) Error() string {
	return fmt.Sprintf("%s needs an API key: %s. To use another provider, pass --model provider/model or run /model", e.service.Label, howToConnect(e.service))
}

// Connect returns the address of the selection's server and the key that may go
// there. It may ask the user or pull a model; later calls cost a look-up.
func (m *Models) Connect(ctx context.Context, w ports.Workspace, selection model.Selection) (model.Endpoint, error) {
	endpoint, err := m.endpoint(ctx, w, serverOf(selection))
	if err == nil && selection.API == ollama {
		err = m.pullIfMissing(ctx, w, selection, endpoint)
	}
	return endpoint, err
}

func (m *Models) endpoint(ctx context.Context, w ports.Workspace, at server) (model.Endpoint, error) {
	if endpoint, known := recall(m, m.endpoints, at); known {
		return endpoint, nil
	}
	endpoint, err := m.negotiate(ctx, w, at)
	if err == nil {
		keep(m, m.endpoints, at, endpoint)
	}
	return endpoint, err
}

// negotiate asks the user for whatever access lacks.
func (m *Models) negotiate(ctx context.Context, w ports.Workspace, at server) (model.Endpoint, error) {
	found, err := m.access(w, at)
	_, noKey := errors.AsType[*noKeyError](err)
	switch {
	case !w.Interactive():
		return found.Endpoint, err
	case noKey && at.api == reflection:
		err = m.connectReflection(ctx, w)
	case found.undecided:
		err = m.askToSendKey(ctx, w, at)
	}
	if err != nil {
		return model.Endpoint{}, err
	}
	found, err = m.access(w, at)
	return found.Endpoint, err
}

func (m *Models) access(w ports.Workspace, at server) (access, error) {
	service := at.service()
	address, err := m.address(at)
	if err != nil {
		return access{}, err
	}
	found := access{Endpoint: model.Endpoint{Service: service, BaseURL: address}}
	owner, atVendor := ownerOf(address, service)
	if !atVendor {
		owner = service
	}
	found.Key, found.source, err = m.chosenKey(at)
	chosen := found.Key != ""
	if !chosen && err == nil {
		found.Key, found.source, err = m.serviceKey(owner)
	}
	if err != nil {
		return access{}, err
	}
	m.hide(found.Key)
	switch {
	case !isKey(found.Key):
		return access{}, fmt.Errorf("the key in %s has a line break or another character that no key has: copy it again", found.source)
	case found.Key == "" && atVendor && len(owner.KeyVars) > 0:
		return access{}, &noKeyError{owner}
	case found.Key != "" && !chosen && isGeneric(owner) && !isLoopback(address):
		allowed, decided := setting.Get[map[string]bool](w.Settings(), keyHostsSetting())[origin(address)]
		if !allowed {
			found.Key, found.withheld, found.undecided = "", true, !decided
		}
	}
	return found, nil
}

// chosenKey returns the key that the user gave for this very server, if any.
func (m *Models) chosenKey(at server) (key, source string, err error) {
	m.mu.Lock()
	launchedHere := m.launched != nil && *m.launched == at
	m.mu.Unlock()
	if key = cleanKey(m.launch.APIKey); key != "" && launchedHere {
		return key, "--api-key", nil
	}
	entries := m.readModels().entries
	index := slices.IndexFunc(entries, func(e entry) bool { return e.KeyVar != "" && e.server() == at })
	if index < 0 {
		return "", "", nil
	}
	source = entries[index].KeyVar
	if key = cleanKey(m.ports.Env.Get(source)); key == "" {
		// The name is left out, since a key is easily pasted there by mistake.
		return "", "", fmt.Errorf(`the variable that "api_key_env" names for %q in models.json is not set: export it and start mirror again`, entries[index].ID)
	}
	return key, source, nil
}

// serviceKey returns a service's own key: from the environment, or else as saved.
func (m *Models) serviceKey(service model.Service) (key, source string, err error) {
	for _, name := range service.KeyVars {
		if key = cleanKey(m.ports.Env.Get(name)); key != "" {
			return key, name, nil
		}
	}
	path, savesKey := m.keyPath(service.Name)
	if !savesKey {
		return "", "", nil
	}
	data, err := m.ports.Files.Read(path, maxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", fmt.Errorf("cannot read the saved key (%w): mend that, or set %s", err, service.KeyVars[0])
	}
	return cleanKey(string(data)), path, nil
}

func (m *Models) keyPath(api string) (path string, savesKey bool) {
	name, savesKey := map[string]string{reflection: "reflection_api_key", ollamaCloud: "ollama_api_key"}[api]
	return m.path(name), savesKey
}

func cleanKey(key string) string { return strings.TrimSpace(strings.TrimPrefix(key, "\uFEFF")) }

// isKey reports whether text can go into a header.
func isKey(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) })
}

func (m *Models) hide(key string) {
	if key != "" {
		m.ports.Log.Hide(key)
	}
}

// forgetKeys makes the next request look for its key again.
func (m *Models) forgetKeys() {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.endpoints)
	clear(m.listings)
	clear(m.infos)
}
