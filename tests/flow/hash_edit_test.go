package flow_test

import (
	"strings"
	"testing"

	"mirror/domain/conversation"
	"mirror/ports"
)

func readAnchors(s *session, name string) (anchors []string) {
	for line := range strings.Lines(useTool(s, "read", "file_path", name, "hashes", true).Text) {
		anchor, _, _ := strings.Cut(line, "|")
		anchors = append(anchors, anchor)
	}
	return anchors
}

func TestHashEditAsksWithADiffAndKeepsTheFilesBytes(t *testing.T) {
	s := toolSession(t, map[string]string{"a.txt": "\uFEFFone\r\ntwo\r\nthree\r\nf\xffur\r\n"})
	anchors := readAnchors(s, "a.txt")
	var shown string
	result := runToolCalls(s, func(q ports.Question) string { shown = q.Preview.Diff; return ports.Yes },
		toolCall("hash_edit", "file_path", "a.txt", "start", anchors[1], "end", anchors[2], "text", "2"))[0]

	expectContains(t, shown, "-three", "+2")
	expectEqual(t, s.Files.Content(project+"/a.txt"), "\uFEFFone\r\n2\r\nf\xffur\r\n")
	expectContains(t, result.Text, readAnchors(s, "a.txt")[1]+"|2\n")
	s.submit("/rewind --to 2 --mode files --dry-run")
	expectContains(t, describeEvents([]ports.Event{await[ports.Notice](s)}), "a.txt")
}

func TestHashEditRefusesWhatIsStale(t *testing.T) {
	s := toolSession(t, map[string]string{"a.txt": "1\n2\n3\n4\n5\n6\n7\n"})
	anchors := readAnchors(s, "a.txt")
	const changed = "1\n2\n3\nmine\n5\n6\n7\n"
	s.Files.Put(project+"/a.txt", changed)
	for want, span := range map[string][2]string{
		"is stale": {anchors[3], ""}, "has changed since you read it": {anchors[0], anchors[6]},
		"not an anchor": {"4", ""}, "before start": {anchors[1], anchors[0]}, "99:0000 is stale": {"99:0000", ""},
	} {
		expectContains(t, useTool(s, "hash_edit", "file_path", "a.txt", "start", span[0], "end", span[1], "text", "x").Text, want)
	}
	expectEqual(t, s.Files.Content(project+"/a.txt"), changed)
}

func TestARuleAgainstEditOrGrepHoldsForTheirKin(t *testing.T) {
	w := newWorld(t)
	w.Launch.Deny = []string{"edit", "grep"}
	w.Files.Put(project+"/a.txt", "1\n")
	s := w.start()
	for _, result := range runToolCalls(s, approveEach,
		toolCall("hash_edit", "file_path", "a.txt", "start", readAnchors(s, "a.txt")[0], "text", "x"), toolCall("ast_grep", "pattern", "x")) {
		expectEqual(t, result.Result.Outcome, conversation.Rejected)
	}
}

func TestAstGrepNeverRunsAProgramThatTheModelCouldWrite(t *testing.T) {
	w := newWorld(t)
	w.Env["PATH"] = "bin:" + project + "/bin:/linked"
	w.Files.Put(project+"/bin/ast-grep", "")
	w.Files.Symlink(project+"/bin/ast-grep", "/linked/ast-grep")
	expectContains(t, useTool(w.start(), "ast_grep", "pattern", "x").Text, "ast-grep is not installed")
}
