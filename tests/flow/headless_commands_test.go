package flow_test

import "testing"

func TestCommandsThatOnlyTellSomethingNeedNoScreen(t *testing.T) {
	w := newWorld(t)
	w.Launch.Interactive, w.Launch.ApprovalMode = false, "auto"
	s := w.start()
	runToolCalls(s, nil, toolCall("write", "file_path", "a.txt", "content", "one\n"))

	expectEqual(t, noticeText(s.run("/diff 1")), "Changes of turn 1\na.txt: +1 -0, new\n@@ -0,0 +1 @@\n+one\n")
	expectContains(t, noticeText(s.run("/help")), "/goal [condition|clear]")
	s.Provider.Queue(saying("A file was written."))
	expectContains(t, noticeText(s.run("/compact")), "Compacted the conversation")
}
