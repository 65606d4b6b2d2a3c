package flow_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"mirror/adapters/fake"
	"mirror/domain/conversation"
	"mirror/ports"
)

func diagnosedWorld(t *testing.T) *world {
	w := newWorld(t)
	w.set("approval_mode", "auto")
	w.LanguageServers.Installed = []string{"gopls", "zls"}
	w.Files.Put(project+"/a.go", "one\ntwo\nthree\nundefined_old\n")
	return w
}

func editingGo(old, next string) conversation.Call {
	return toolCall("edit", "file_path", "a.go", "old_string", old, "new_string", next)
}

// editAndHear makes an edit in a turn that lasts until a notice comes, and returns that.
func editAndHear(s *session, call conversation.Call) string {
	s.t.Helper()
	hold := make(chan struct{})
	s.Provider.Queue(calling(call), fake.Reply{Text: "Done.", Hold: hold})
	s.Provider.Script(func(fake.Request) fake.Reply { return saying("Noted.") })
	s.submit("go")
	notice := await[ports.Notice](s)
	close(hold)
	s.idle()
	return notice.Text
}

func TestASlowServerNeverHoldsAStepAndAQuickOneJoinsTheResult(t *testing.T) {
	w := diagnosedWorld(t)
	release, heard := make(chan struct{}), make(chan ports.Revision, 2)
	w.LanguageServers.Meanwhile = func(_ context.Context, r ports.Revision) error { <-release; heard <- r; return nil }
	s := w.start()
	expectEqual(t, len(w.LanguageServers.Started()), 0)

	expectEqual(t, useTool(s, "edit", "file_path", "a.go", "old_string", "one", "new_string", "undefined_one").Text, "Edited a.go.")
	close(release)
	expectEqual(t, await[ports.Notice](s).Text, "gopls finds 1 new error after the edit to a.go.")

	w.Files.Put(project+"/generated.go", "")
	results := runToolCalls(s, nil, editingGo("two", "undefined_two"))
	expectEqual(t, s.request(3).Last().Content(), "<diagnostics>\ngopls finds 1 new error after the edit to a.go:\na.go:1: undefined_one is not defined\n</diagnostics>")
	expectEqual(t, results[0].Text, "Edited a.go.\n<diagnostics>\ngopls finds 1 new error after the edit to a.go:\na.go:2: undefined_two is not defined\n</diagnostics>")
	expectEqual(t, [][]string{(<-heard).Created, (<-heard).Created}, [][]string{nil, {project + "/generated.go"}})
	expectEqual(t, len(w.LanguageServers.Started()), 1)
}

func TestAnErrorThatIsMendedBeforeTheServerAnswersIsNotReported(t *testing.T) {
	w := diagnosedWorld(t)
	release := make(chan struct{})
	w.LanguageServers.Meanwhile = func(context.Context, ports.Revision) error { <-release; return nil }
	s := w.start()
	runToolCalls(s, nil, editingGo("one", "undefined_one"), editingGo("two", "undefined_two"), editingGo("undefined_one", "1"))
	close(release)
	await[ports.Notice](s)
	s.Provider.Queue(saying("Yes."))
	s.run("and?")
	expectEqual(t, s.request(3).Last().Content(), "<diagnostics>\ngopls finds 1 new error after the edit to a.go:\na.go:2: undefined_two is not defined\n</diagnostics>")
}

func TestAServerThatCrashesIsReportedAndAtLastLeftOff(t *testing.T) {
	w := diagnosedWorld(t)
	w.LanguageServers.Meanwhile = func(context.Context, ports.Revision) error { return errors.New("it exited with status 2") }
	s := w.start()
	expectEqual(t, editAndHear(s, editingGo("one", "1")), "The language server gopls failed: it exited with status 2. It starts again at the next edit.")
	editAndHear(s, editingGo("two", "2"))
	expectContains(t, editAndHear(s, editingGo("three", "3")), "Edits go unchecked")
	expectEqual(t, runToolCalls(s, nil, editingGo("3", "4"))[0].Text, "Edited a.go.")
	expectEqual(t, len(w.LanguageServers.Started()), 3)
}

func TestAServerHasTheBoundsOfTheModelsCommands(t *testing.T) {
	w := diagnosedWorld(t)
	s := w.start()
	editAndHear(s, editingGo("one", "undefined_one"))
	free := w.LanguageServers.Started()[0]
	s.run("/permissions guarded")
	expectEqual(t, []bool{free.Job.Confinement == nil, free.Life.Err() != nil}, []bool{true, true})

	editAndHear(s, editingGo("two", "undefined_two"))
	bounds := w.LanguageServers.Started()[1].Job.Confinement
	expectEqual(t, []bool{bounds.Files, bounds.Offline, slices.Contains(bounds.Protected, project)}, []bool{true, true, true})
	s.quit()

	w.Shell.LoseSandbox(errors.New("an old kernel"))
	expectContains(t, editAndHear(w.start(), editingGo("three", "undefined_three")), "outside the sandbox")
	expectEqual(t, len(w.LanguageServers.Started()), 2)
}

func TestNoServerStartsInAnUntrustedFolder(t *testing.T) {
	w := diagnosedWorld(t)
	w.set("trusted_directories", []string{})
	w.Launch.Interactive, w.Launch.ApprovalMode = false, "auto"
	s := w.start()
	expectEqual(t, runToolCalls(s, nil, editingGo("one", "undefined_one"))[0].Text, "Edited a.go.")
	s.quit()
	expectEqual(t, len(w.LanguageServers.Started()), 0)
}

func TestLanguageServersAreAddedAndRemovedBySetting(t *testing.T) {
	w := diagnosedWorld(t)
	w.set("language_servers", map[string]any{"gopls": false, "zig": map[string]any{"command": "zls", "extensions": []string{" *.ZIG"}}})
	s := w.start()
	runToolCalls(s, nil, editingGo("one", "undefined_one"))
	expectContains(t, editAndHear(s, toolCall("write", "file_path", "b.zig", "content", "undefined_b")), "zig finds 1 new error")
	expectEqual(t, len(w.LanguageServers.Started()), 1)

	w.set("language_servers", map[string]any{"zig": map[string]any{"comand": "zls"}})
	quit := await[ports.Quit](w.launch())
	expectEqual(t, quit.Usage && strings.Contains(quit.Error, `"zig" in "language_servers" must be`), true)
}
