package flow_test

import (
	"errors"
	"testing"
)

const claudeNotes = home + "/.claude/projects/-work-project/memory/"

func TestClaudeCodesNotesAreImportedRepeatably(t *testing.T) {
	w := rememberingWorld(t)
	w.Files.Put(claudeNotes+"MEMORY.md", "- index")
	w.Files.Put(claudeNotes+"old/stale.md", "Stale")
	w.Files.Put(claudeNotes+"a.md", "---\r\nname: Real DB\r\ndescription: Tests: no mocks\r\nmetadata:\r\n  type: feedback\r\n---\r\nUse a real one.\r\n")
	w.Files.Put(claudeNotes+"b.md", "---\ntype: project\n---\nFreeze in May.")
	w.Files.Put(claudeNotes+"deep/c.md", "Dashboards")
	w.Files.Put(claudeNotes+"d.md", "Unwanted")
	w.Files.Mkdir("/work/my/other")
	w.Files.Mkdir("/work/my.other_app")
	w.Files.Put(home+"/.claude/projects/-work-my-other-app/memory/e.md", "Theirs")
	w.Files.Put(home+"/.claude/projects/-work-moved/memory/f.md", "Moved")
	w.Files.FailWrites(errors.New("an import writes no file"))
	s := w.start()
	s.run("/remember b")

	expectContains(t, noticeText(s.run("/memory import")), "5 new, 0 updated, 0 retired, 0 unchanged", "-work-moved/memory was not imported")
	expectEqual(t, savedMemories(w, project), []string{
		"repository reference c: Dashboards", "repository reference d: Unwanted", "repository fact b-2: Freeze in May.",
		"repository preference real-db: Use a real one.", "repository fact b: b",
	})
	expectEqual(t, savedMemories(w, "/work/my.other_app"), []string{"repository reference e: Theirs"})

	s.run("/forget d")
	w.Files.FailWrites(nil)
	w.Files.Put(claudeNotes+"b.md", "Freeze in June.")
	w.Files.Put(claudeNotes+"a.md", "caf\xe9")
	expectEqual(t, w.Files.Remove(claudeNotes+"deep/c.md"), nil)
	expectContains(t, noticeText(s.run("/memory import claude-code=~/.claude")), "a.md was not imported: line 1", "0 new, 1 updated, 0 retired, 2 unchanged")
	expectEqual(t, w.Files.Remove(claudeNotes+"a.md"), nil)
	expectContains(t, noticeText(s.run("/memory import "+claudeNotes)), "0 new, 0 updated, 2 retired, 2 unchanged")
	expectContains(t, noticeText(s.run("/memory import ~/.claude/projects/-work-moved")), "1 new")
	expectEqual(t, savedMemories(w, project), []string{"repository reference f: Moved", "repository reference b-2: Freeze in June.", "repository fact b: b"})
	expectContains(t, noticeText(s.run("/memory import codex=nowhere")), "/work/project/nowhere is not a folder")
}

func TestCodexsBulletsAreImportedRepeatably(t *testing.T) {
	w := rememberingWorld(t)
	w.Env["CODEX_HOME"] = "/data/codex"
	w.Files.Mkdir(project + "/sub")
	w.Files.Put("/data/codex/memories/memory_summary.md",
		"v1\n\n## User Profile\n\nWrites Go,\nmostly.\n\n## User preferences\n- Short answers\n  - no emoji\n\n## General Tips\n* Run gofmt\n## What's in Memory\n- index\n")
	handbook := "# Task Group: Builds\nscope: x\napplies_to: cwd=/work/project/sub; reuse_rule=y\n\n## Task 1: z\n### keywords\n- make\n\n" +
		"## Reusable knowledge\n- Make is slow\n\n# Task Group: Any\n## Failures and how to do differently\n"
	w.Files.Put("/data/codex/memories/MEMORY.md", handbook+"- Check first\n")
	s := w.start()

	expectContains(t, noticeText(s.run("/memory import")), "5 new")
	w.Files.Put("/data/codex/memories/MEMORY.md", handbook+"- Check twice\n")
	expectContains(t, noticeText(s.run("/memory import /data/codex/memories")), "1 new, 0 updated, 1 retired, 4 unchanged")
	expectEqual(t, savedMemories(w, project), []string{
		"global pitfall check-twice: Check twice", "repository fact make-is-slow: Make is slow", "global procedure run-gofmt: Run gofmt",
		"global preference short-answers-no-emoji: Short answers\n  - no emoji", "global fact writes-go-mostly: Writes Go,\nmostly.",
	})
}
