package flow_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"mirror/adapters/fake"
	"mirror/domain/conversation"
	"mirror/ports"
)

const userHooks = home + "/.mirror/hooks.json"

func hookFile(event, matcher, command string) string {
	return fmt.Sprintf(`{"hooks": {%q: [{"matcher": %q, "hooks": [{"type": "command", "command": %q}]}]}}`, event, matcher, command)
}

// teachHook teaches the shell a hook, and returns what each of its runs is told.
func (w *world) teachHook(command string, program fake.Program) chan map[string]any {
	told := make(chan map[string]any, 100)
	w.Shell.On(command, func(ctx context.Context, job ports.Job) int {
		var input map[string]any
		_ = json.NewDecoder(job.Stdin).Decode(&input)
		told <- input
		return program(ctx, job)
	})
	return told
}

// hookedWorld has one hook of the user's, and runs calls unasked.
func hookedWorld(t *testing.T, event, matcher string, program fake.Program) (*world, chan map[string]any) {
	w := newWorld(t)
	w.set("approval_mode", "auto")
	w.Files.Put(userHooks, hookFile(event, matcher, "my-hook"))
	return w, w.teachHook("my-hook", program)
}

func (w *world) lastSent(request int) string {
	messages := w.request(request).Messages
	return messages[len(messages)-1].Content()
}

// resultOfHookedCall runs a turn with one call, and returns what the model is told of it.
func (s *session) resultOfHookedCall(call conversation.Call) string {
	s.t.Helper()
	s.Provider.Queue(calling(call), saying("Done."))
	for _, appended := range only[ports.Appended](s.run("go")) {
		if m := appended.Entry.Message; m != nil && m.Result != nil {
			return m.Text
		}
	}
	return ""
}

func TestAGuardSeesTheCallInClaudeCodesTermsAndBlocksIt(t *testing.T) {
	w, told := hookedWorld(t, "PreToolUse", "Edit|Write", fake.Prints("", "Not that file.", 2))
	s := w.start()
	expectContains(t, s.resultOfHookedCall(toolCall("bash", "command", "echo free")), "free")
	expectContains(t, s.resultOfHookedCall(toolCall("write", "file_path", "a.txt", "content", "x")), "Not that file.", "my-hook")
	input := <-told
	delete(input, "tool_use_id")
	expectEqual(t, input, map[string]any{
		"hook_event_name": "PreToolUse", "session_id": s.status.Conversation, "cwd": project, "permission_mode": "bypassPermissions",
		"transcript_path": "/dev/null", "tool_name": "Write", "tool_input": map[string]any{"file_path": project + "/a.txt", "content": "x"},
	})
	expectEqual(t, w.Files.Content(project+"/a.txt"), "")
}

func TestAGuardThatCannotAnswerBlocksItsCall(t *testing.T) {
	for file, want := range map[string]string{
		hookFile("PreToolUse", "", "exit 1"):                                      "exited with code 1",
		hookFile("PreToolUse", "", "missing"):                                     "command not found",
		hookFile("PreToolUse", "", "echo {oops"):                                  "not the JSON of a hook",
		`{"PreToolUse": [{"hooks": [{"command": "sleep 9", "timeout": 0.001}]}]}`: "was stopped after",
		`{"hooks": `: "hooks.json, line 1",
	} {
		w := newWorld(t)
		w.set("approval_mode", "auto")
		w.Files.Put(userHooks, file)
		expectContains(t, w.start().resultOfHookedCall(toolCall("write", "file_path", "a.txt", "content", "x")), want)
		expectEqual(t, w.Files.Content(project+"/a.txt"), "")
	}
}

func TestAGuardSeesBothNamesOfALinkedFile(t *testing.T) {
	w, told := hookedWorld(t, "PreToolUse", "Read", fake.Prints("", "", 0))
	w.Files.Put(project+"/real.txt", "x")
	w.Files.Symlink("real.txt", project+"/link.txt")
	w.start().resultOfHookedCall(toolCall("read", "file_path", "link.txt"))
	expectEqual(t, []any{(<-told)["tool_input"], (<-told)["tool_input"]}, []any{
		map[string]any{"file_path": project + "/real.txt"}, map[string]any{"file_path": project + "/link.txt"},
	})
}

func TestAHookRunsOnlyIfItsRuleFits(t *testing.T) {
	w := newWorld(t)
	w.set("approval_mode", "auto")
	w.Files.Put(userHooks, `{"PreToolUse": [{"hooks": [{"if": "Bash(rm *)", "command": "echo no >&2; exit 2"}]}]}`)
	s := w.start()
	expectContains(t, s.resultOfHookedCall(toolCall("bash", "command", "echo free")), "free")
	s.resultOfHookedCall(toolCall("write", "file_path", "a.txt", "content", "x"))
	expectEqual(t, w.Files.Content(project+"/a.txt"), "x")
	expectContains(t, s.resultOfHookedCall(toolCall("bash", "command", "echo x; rm a")), "PreToolUse hook")
}

func TestAHookCanAddAQuestionButNotRemoveOne(t *testing.T) {
	for mode, decision := range map[string]string{"approve": "allow", "auto": "ask"} {
		w, _ := hookedWorld(t, "PreToolUse", "Bash", fake.Prints(`{"hookSpecificOutput": {"permissionDecision": "`+decision+`"}}`, "", 0))
		w.set("approval_mode", mode)
		w.Provider.Queue(calling(toolCall("bash", "command", "make")), saying("Done."))
		s := w.start()
		s.submit("go")
		expectEqual(t, s.question().Preview.Subject, "make")
	}
}

func TestARewrittenCallStaysUnderTheRulesOfBothForms(t *testing.T) {
	const rewrite = `{"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": {"command": "echo rewritten"}, "additionalContext": "Mind this."}}`
	for rule, want := range map[string]string{"bash(other *)": "rewritten\n", "bash(make *)": "deny bash(make *)", "bash(echo *)": "deny bash(echo *)"} {
		w, _ := hookedWorld(t, "PreToolUse", "Bash", fake.Prints(rewrite, "", 0))
		w.set("permissions", map[string]any{"deny": []string{rule}})
		expectContains(t, w.start().resultOfHookedCall(toolCall("bash", "command", "make all")), want)
	}
}

func TestAGuardSeesTheUsersOwnCommand(t *testing.T) {
	w, told := hookedWorld(t, "PreToolUse", "Bash", fake.Prints("", "Never.", 2))
	expectContains(t, noticeText(w.start().run("!echo ran")), "Never.")
	expectEqual[any](t, (<-told)["tool_input"], map[string]any{"command": "echo ran"})
	expectEqual(t, len(w.Shell.Jobs()), 1)
}

func TestAHookAfterACallAddsToItsResult(t *testing.T) {
	for event, command := range map[string]string{"PostToolUse": "echo ran", "PostToolUseFailure": "echo ran; exit 3"} {
		w, _ := hookedWorld(t, event, "*", fake.Prints("", "Lint fails.", 2))
		expectContains(t, w.start().resultOfHookedCall(toolCall("bash", "command", command)), "ran", "Lint fails.")
	}
}

func TestAHookCanEndTheTurn(t *testing.T) {
	w, _ := hookedWorld(t, "PostToolUse", "", fake.Prints(`{"continue": false, "stopReason": "Out of budget."}`, "", 0))
	w.Provider.Queue(calling(toolCall("bash", "command", "echo ran")))
	events := w.start().run("go")
	expectContains(t, noticeText(events), "Out of budget.")
	expectEqual(t, only[ports.TurnEnded](events), []ports.TurnEnded{{Interrupted: true}})
}

func TestAPromptHookAddsContextOrHandsThePromptBack(t *testing.T) {
	w, told := hookedWorld(t, "UserPromptSubmit", "", fake.Prints("It is Monday.\n", "", 0))
	w.Provider.Queue(saying("Done."))
	s := w.start()
	s.run("hello")
	expectEqual(t, w.lastSent(1), "hello\n\nA hook says:\nIt is Monday.")
	expectEqual[any](t, (<-told)["prompt"], "hello")

	w.teachHook("my-hook", fake.Prints(`{"decision": "block", "reason": "It holds a key."}`, "", 0))
	events := s.run("my key")
	expectContains(t, only[ports.TurnEnded](events)[0].Error, "It holds a key.")
	expectEqual(t, only[ports.Draft](events), []ports.Draft{{Text: "my key"}})
	expectEqual(t, only[ports.Appended](events), nil)
}

func TestStartHooksSpeakOnceInEachConversation(t *testing.T) {
	w, told := hookedWorld(t, "SessionStart", "", fake.Prints("On main.", "", 0))
	w.Provider.Queue(saying("1"), saying("2"), saying("3"))
	s := w.start()
	for _, line := range []string{"one", "two", "/new", "three"} {
		s.run(line)
	}
	expectEqual(t, []string{w.lastSent(1), w.lastSent(2), w.lastSent(3)}, []string{"A hook says:\nOn main.", "two", "A hook says:\nOn main."})
	s.quit()
	w.Launch.Continue = true
	w.start()
	expectEqual(t, []any{(<-told)["source"], (<-told)["source"], (<-told)["source"]}, []any{"startup", "clear", "resume"})
}

func TestAHookCanRefuseAManualCompaction(t *testing.T) {
	w, told := hookedWorld(t, "PreCompact", "manual", fake.Prints("", "Save first.", 2))
	s := w.start()
	for range 4 {
		w.Provider.Queue(saying(strings.Repeat("word ", 20_000)))
		s.run("go")
	}
	expectContains(t, noticeText(s.run("/compact keep it")), "not compacted", "Save first.")
	expectEqual[any](t, (<-told)["custom_instructions"], "keep it")
}

func TestAStopHookProlongsATurnUpToABound(t *testing.T) {
	w, told := hookedWorld(t, "Stop", "", fake.Prints(`{"decision": "block", "reason": "Run the tests."}`, "", 0))
	for range 21 {
		w.Provider.Queue(saying("Done."))
	}
	expectContains(t, only[ports.TurnEnded](w.start().run("go"))[0].Error, "20 times")
	expectContains(t, w.lastSent(2), "Run the tests.")
	expectEqual(t, []any{(<-told)["stop_hook_active"], (<-told)["stop_hook_active"]}, []any{false, true})
}

func TestAStopHookCanReadTheTranscript(t *testing.T) {
	w := newWorld(t)
	w.Files.Put(userHooks, hookFile("Stop", "", "my-hook"))
	var path, transcript string
	w.Shell.On("my-hook", func(_ context.Context, job ports.Job) int {
		var input map[string]any
		data, _ := io.ReadAll(job.Stdin)
		_ = json.Unmarshal(data, &input)
		path = fmt.Sprint(input["transcript_path"])
		transcript = w.Files.Content(path)
		return 0
	})
	w.Provider.Queue(saying("Done."))
	w.start().run("go")
	expectContains(t, transcript, `{"message":{"content":[{"text":"Done.","type":"text"}],"role":"assistant"},"type":"assistant"}`)
	expectEqual(t, w.Files.Content(path), "")
}

func TestAProjectsHooksRunOnlyAsTheUserSawThem(t *testing.T) {
	const command = `"$CLAUDE_PROJECT_DIR"/.claude/guard.sh`
	w := newWorld(t)
	w.set("approval_mode", "auto")
	w.Files.Put(project+"/.claude/settings.json", hookFile("PreToolUse", "Bash", command))
	w.Files.Put(project+"/.claude/guard.sh", "exit 0")
	told := w.teachHook("guard.sh", fake.Prints("", "", 0))
	call := toolCall("bash", "command", "echo ran")
	s := w.start()
	expectContains(t, noticeText(s.seen), ".claude/settings.json are off")
	s.resultOfHookedCall(call)
	expectEqual(t, len(told), 0)

	s.submit("/hooks")
	question := s.question()
	expectContains(t, question.Detail, "PreToolUse Bash: "+command+"\nScript: .claude/guard.sh")
	s.answer(question, ports.Yes)
	s.idle()
	expectContains(t, s.resultOfHookedCall(call), "ran")

	w.Files.Put(project+"/.claude/guard.sh", "something else")
	expectContains(t, s.resultOfHookedCall(call), "guard.sh has changed")
	s.quit()
	s = w.start()
	expectContains(t, s.resultOfHookedCall(call), "have changed")
	s.quit()

	w.Files.Put(project+"/.claude/settings.json", "{}")
	s = w.start()
	expectContains(t, noticeText(s.seen), "are gone")
	s.quit()

	w.Files.Put(project+"/.claude/settings.json", hookFile("PreToolUse", "Bash", command))
	w.Files.Put(project+"/.claude/guard.sh", "exit 0")
	w.set("trusted_directories", []string{})
	w.Launch.Interactive, w.Launch.ApprovalMode = false, "auto"
	expectContains(t, w.start().resultOfHookedCall(call), "ran")
	expectEqual(t, len(told), 1)
}

func TestAWorktreeKeepsTheGuardsThatAreNotCommitted(t *testing.T) {
	w := newWorld(t).repository("a", "text")
	w.set("approval_mode", "auto")
	w.Files.Put(project+"/.claude/settings.local.json", hookFile("PreToolUse", "Bash", "./guard.sh"))
	w.Files.Put(project+"/guard.sh", "exit 2")
	w.teachHook("guard.sh", fake.Prints("", "Guarded.", 2))
	s := w.start()
	s.answerPluginQuestion("/hooks", ports.Yes)
	s.quit()

	s = w.startBoard().worktree("fix")
	call := toolCall("bash", "command", "echo ran")
	expectContains(t, s.resultOfHookedCall(call), "Blocked", "guard.sh is not in this worktree. Copy it from "+project)
	w.Files.Put(s.status.Dir+"/guard.sh", "exit 2")
	s.run("/hooks list")
	expectContains(t, s.resultOfHookedCall(call), "Guarded.")
}
