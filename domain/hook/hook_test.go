package hook_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"mirror/domain/approval"
	"mirror/domain/conversation"
	"mirror/domain/hook"
)

func TestFilesAsPeopleWriteThemGiveTheSameHooks(t *testing.T) {
	const groups = `[{"matcher": " Edit|Write ", "hooks": [{"type": "Command", "command": " ./check "}]}]`
	for _, text := range []string{
		`{"hooks": {"PreToolUse": ` + groups + `}}`,
		"\uFEFF\r\n{\"description\": \"x\",\r\n\"Hooks\": {\"pretooluse \": " + groups + "}}\r\n",
		`{"PreToolUse": ` + groups + `}`,
	} {
		file, err := hook.Parse("f", []byte(text), false)
		if got := fmt.Sprint(file, err); got != "{[PreToolUse Edit|Write: ./check] []} <nil>" {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestFaultsInAFileAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"hooks\": {,}}":                                            "f, line 2",
		`{"hooks": {"Stop": [{"command": "x"}]}}`:                       `needs a list of "hooks"`,
		`{"hooks": {"Stop": [{"hooks": [{"type": "command"}]}]}}`:       `has no "command"`,
		`{"PreToolUse": "x"}`:                                           "must be a list",
		`{"PreToolUse": [{"matcher": "(?!x)", "hooks": []}]}`:           "RE2",
		`{"Stop": [{"hooks": [{"command": "x", "timeout": -1}]}]}`:      "above 0",
		`{"Stop": [{"hooks": [{}` + strings.Repeat(",{}", 200) + `]}]}`: "more than 200",
	} {
		if _, err := hook.Parse("f", []byte(text), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gives %v, want %s", text, err, want)
		}
	}
}

func TestMatchersTakeWholeNamesOrAnExpression(t *testing.T) {
	for _, c := range []struct {
		matcher, name string
		want          bool
	}{
		{"", "Bash", true}, {"*", "Bash", true}, {"bash", "Bash", true}, {"Edit,\u00a0Write", "Write", true},
		{"Write", "TodoWrite", false}, {"Edit|Write", "Read", false}, {"mcp__.*__write", "mcp__fs__write_file", true}, {"^Web", "Read", false},
	} {
		file, err := hook.Parse("f", fmt.Appendf(nil, `{"PreToolUse": [{"matcher": %q, "hooks": [{"command": "x"}]}]}`, c.matcher), false)
		if err != nil || file.Hooks[0].Matches(hook.PreToolUse, []string{c.name}) != c.want {
			t.Errorf("%+v fails: %v", c, err)
		}
	}
}

func TestAnyToolThatEditsOrRunsACommandMeetsThoseGuards(t *testing.T) {
	call := conversation.Call{Name: "other", Arguments: "{}"}
	got := []hook.Call{
		hook.Planned(call, approval.Action{Effect: approval.Write, Paths: []string{"/a"}}),
		hook.Planned(call, approval.Action{Effect: approval.Execute, Command: "make"}),
	}
	want := []hook.Call{{Name: "Edit", Input: map[string]any{"file_path": "/a"}}, {Name: "Bash", Input: map[string]any{"command": "make"}}}
	if !reflect.DeepEqual(got, want) {
		t.Fatal(got)
	}
}

func TestAnswersFollowTheExitCodeAndTheJSON(t *testing.T) {
	for _, c := range []struct {
		event  hook.Event
		exit   int
		stdout string
		want   hook.Answer
		fails  bool
	}{
		{hook.PreToolUse, 0, "checked", hook.Answer{}, false},
		{hook.PreToolUse, 2, `{"decision": "approve"}`, hook.Answer{Block: "said"}, false},
		{hook.PreToolUse, 1, "", hook.Answer{}, true},
		{hook.PreToolUse, 0, `{"decision": "blo`, hook.Answer{}, true},
		{hook.PreToolUse, 0, `{"decision": "nope"}`, hook.Answer{}, true},
		{hook.PreToolUse, 0, "checking\n" + `{"decision": "block", "reason": "no"}`, hook.Answer{Block: "no"}, false},
		{hook.PreToolUse, 0, `{"hookSpecificOutput": {"permissionDecision": "deny"}}`, hook.Answer{Block: "it gave no reason"}, false},
		{hook.SessionStart, 0, "on main\n", hook.Answer{Context: "on main"}, false},
		{hook.SessionStart, 0, `{"hookSpecificOutput": {"additionalContext": "c"}, "systemMessage": "m"}`, hook.Answer{Context: "c", Message: "m"}, false},
		{hook.Stop, 0, `{"continue": false, "stopReason": "enough"}`, hook.Answer{Halt: "enough"}, false},
	} {
		if got, err := hook.Read(c.event, c.exit, c.stdout, "said\n"); !reflect.DeepEqual(got, c.want) || (err != nil) != c.fails {
			t.Errorf("%+v gives %+v, %v", c, got, err)
		}
	}
}
