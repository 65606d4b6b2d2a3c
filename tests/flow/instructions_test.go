package flow_test

import (
	"strings"
	"testing"
)

// instructionsSent returns each instruction file's section in the first request, and the notices.
func instructionsSent(w *world) (sent []string, notices string) {
	w.Provider.Queue(saying("ok"))
	notices = noticeText(w.start().run("hi"))
	for _, section := range w.request(1).Setup.Sections {
		if text, found := strings.CutPrefix(section.Text, "Instructions from "); found {
			sent = append(sent, text)
		}
	}
	return sent, notices
}

func TestInstructionsComeFromHomeAndFromTheRepositoryRootDown(t *testing.T) {
	w := newWorld(t)
	w.Launch.Dir, w.Launch.Interactive = project+"/a/b", false
	w.Files.Mkdir(project + "/.git")
	for path, text := range map[string]string{
		home + "/.mirror/CLAUDE.md": "global", "/work/AGENTS.md": "above the root",
		project + "/AGENTS.md": "\uFEFFroot\r\nrules\r\n", project + "/CLAUDE.md": "second choice",
		project + "/a/AGENTS.md": "\n", project + "/a/CLAUDE.md": "middle",
		project + "/a/b/agents.md": "here", project + "/a/b/c/AGENTS.md": "below",
	} {
		w.Files.Put(path, text)
	}

	sent, _ := instructionsSent(w)

	expectEqual(t, sent, []string{
		home + "/.mirror/CLAUDE.md:\n\nglobal", project + "/AGENTS.md:\n\nroot\nrules",
		project + "/a/CLAUDE.md:\n\nmiddle", project + "/a/b/agents.md:\n\nhere",
	})
}

func TestInstructionsThatCannotBeUsedAreNamed(t *testing.T) {
	w := newWorld(t)
	w.Files.Put("/work/AGENTS.md", "outside any repository")
	w.Files.Put(home+"/.ssh/id", "key")
	w.Files.Symlink(home+"/.ssh/id", project+"/AGENTS.md")
	w.Files.Put(project+"/CLAUDE.md", "\xff\xfeh\x00i\x00")

	sent, notices := instructionsSent(w)

	expectEqual(t, sent, nil)
	expectContains(t, notices, "AGENTS.md: it links to "+home+"/.ssh/id", "CLAUDE.md: it is not UTF-8")
}

func TestFlagsReplaceAndExtendTheSystemPrompt(t *testing.T) {
	w := newWorld(t)
	w.Launch.SystemPrompt, w.Launch.AppendSystemPrompt = "Be terse.", "Small diffs."

	instructionsSent(w)

	expectEqual(t, strings.HasPrefix(w.request(1).Setup.System(), "Be terse.\n\nSmall diffs.\n\nWorking directory: "+project), true)
}
