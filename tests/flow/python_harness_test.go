//go:build unix

package flow_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mirror/domain/conversation"
	"mirror/ports"
	"mirror/tests/pythontest"
)

// pythonWorld has real hosts and trusts all extensions. Its folders are on the disk too.
func pythonWorld(t testing.TB) *world {
	w, root := newWorld(t), t.TempDir()
	w.Hosts = pythontest.Hosts(t, pythontest.Find(t))
	w.Launch.Dir, w.Launch.Paths.Mirror, w.Launch.TrustExtensions = filepath.Join(root, "first"), filepath.Join(root, ".mirror"), true
	w.putReal(filepath.Join(w.Launch.Dir, "README"), "read me")
	w.putReal(filepath.Join(root, "second", "README"), "")
	w.set("trusted_directories", []string{w.Launch.Dir, filepath.Join(root, "second")})
	return w
}

func (w *world) putReal(path, content string) {
	w.Files.Put(path, content)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) extensionPath(name string) string {
	return filepath.Join(w.Launch.Paths.Mirror, "extensions", name, "extension.py")
}

func (w *world) installProbe() *world {
	source, err := os.ReadFile("testdata/probe/extension.py")
	if err != nil {
		w.t.Fatal(err)
	}
	w.putReal(w.extensionPath("probe"), string(source))
	return w
}

// noticed returns the first notice with a text, waiting if there has been none.
func (s *session) noticed(text string) string {
	s.t.Helper()
	has := func(n ports.Notice) bool { return strings.Contains(n.Text, text) }
	earlier := only[ports.Notice](s.seen)
	if at := slices.IndexFunc(earlier, has); at >= 0 {
		return earlier[at].Text
	}
	return await(s, has).Text
}

// probe returns the value of a Python expression in a workspace.
func (s *session) probe(workspace, code string) string {
	s.t.Helper()
	s.agent.Send(workspace, ports.Submit{Text: "/do " + code})
	return await(s, func(n ports.Notice) bool {
		return !strings.HasPrefix(n.Text, "to ") && !strings.HasPrefix(n.Text, "from ")
	}).Text
}

// widgetShows waits until an extension's widget has these rows.
func (s *session) widgetShows(name string, rows ...string) (found ports.Widget) {
	s.t.Helper()
	shows := func(status ports.Status) bool {
		found = ports.Widget{}
		if at := slices.IndexFunc(status.Widgets, func(w ports.Widget) bool { return w.Name == name }); at >= 0 {
			found = status.Widgets[at]
		}
		return slices.EqualFunc(found.Rows, rows, func(spans []ports.Span, want string) bool {
			var text strings.Builder
			for _, span := range spans {
				text.WriteString(span.Text)
			}
			return text.String() == want
		})
	}
	if !shows(s.status) {
		await(s, shows)
	}
	return found
}

// resultOf has the model make a call, which must need no answer from the user.
func (s *session) resultOf(call conversation.Call) string {
	s.t.Helper()
	s.Provider.Queue(calling(call), saying("Done."))
	s.submit("go")
	result := await(s, func(a ports.Appended) bool { return a.Entry.Message != nil && a.Entry.Message.Result != nil })
	s.idle()
	return result.Entry.Message.Text
}
