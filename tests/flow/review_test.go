package flow_test

import (
	"testing"

	"mirror/adapters/fake"
	"mirror/ports"
)

// pressOn answers a question with a key, and returns the question that follows.
func (s *session) pressOn(question ports.Question, key, value string) ports.Question {
	s.t.Helper()
	s.send(ports.Answer{Question: question.ID, Key: key, Value: value})
	return s.question()
}

// reviewFile opens a file in /diff.
func (s *session) reviewFile(path string) ports.Question {
	s.t.Helper()
	s.submit("/diff")
	return s.pressOn(s.question(), ports.KeyEnter, path)
}

func (s *session) commentOn(file ports.Question, place, text string) ports.Question {
	s.t.Helper()
	return s.pressOn(s.pressOn(file, ports.KeyEnter, place), ports.KeyEnter, text)
}

func (s *session) leaveReview(file ports.Question) string {
	s.t.Helper()
	s.send(ports.Answer{Question: s.pressOn(file, ports.KeyEscape, "").ID, Key: ports.KeyEscape})
	return noticeText(s.idle())
}

func TestDiffShowsOnlyTheWorktreesOwnChanges(t *testing.T) {
	w := newWorld(t).repository("a", "1\n", "gone", "x\n")
	s := w.startBoard().worktree("fix")
	w.commit(project, "theirs", "theirs", "x\n")
	w.commit(s.status.Dir, "mine", "a", "2\n3\n")
	w.putFiles(s.status.Dir, "new\nname", "x\n")
	expectEqual(t, w.Files.Remove(s.status.Dir+"/gone"), nil)

	s.submit("/diff")
	files := s.question()
	expectEqual(t, files.Choices, []ports.Choice{
		{Value: "a", Label: "a", Detail: "+2 -1"}, {Value: "gone", Label: "gone", Detail: "+0 -1, deleted"},
		{Value: "new\nname", Label: `"new\nname"`, Detail: "+1 -0, new"},
	})
	file := s.pressOn(files, ports.KeyEnter, "a")
	expectEqual(t, file.Preview.Diff, "@@ -1 +1,2 @@\n-1\n+2\n+3\n")
	expectEqual(t, s.pressOn(file, "left", "").Detail, "file 3 of 3, +1 -0, new")
}

func TestCommentsPersistGoStaleAndReachTheModel(t *testing.T) {
	w := newWorld(t).repository("a", "one\ntwo\n")
	w.Provider.Script(func(fake.Request) fake.Reply { return saying("ok") })
	w.putFiles(project, "a", "one\n2\nthree\n")
	s := w.start()
	s.run("#diff-changes")
	expectEqual(t, w.request(1).Last().Context, "<diff-changes>\nNo unresolved Diff comments.\n</diff-changes>")

	file := s.reviewFile("a")
	for _, comment := range [][2]string{{"new:2", "spell it"}, {"new:3", "typo"}, {"old:2", "fine"}, {"new:1", "oops"}, {"2", "keep this"}} {
		file = s.commentOn(file, comment[0], comment[1])
	}
	file = s.pressOn(s.pressOn(file, "r", "3"), "d", "4")
	expectContains(t, s.leaveReview(file), "Unresolved comments: 2.")
	s.quit()

	w.putFiles(project, "a", "zero\none\nzwei\nthree\n")
	s = w.start()
	file = s.reviewFile("a")
	expectEqual(t, file.Choices, []ports.Choice{
		{Value: "1", Label: "spell it", Detail: "stale, on line 2: 2"},
		{Value: "2", Label: "keep this", Group: "new:4"},
		{Value: "3", Label: "fine", Group: "old:2", Detail: "resolved", Checked: true},
	})
	s.leaveReview(file)

	s.run("Not a#diff-changes nor #diff-changesets")
	expectEqual(t, w.request(2).Last().Context, "")
	s.run("Address these.\n#diff-changes #diff-changes")
	expectEqual(t, w.request(3).Last().Context, `<diff-changes>
id: 1
path: "a"
side: new
line: 2
anchor: "2"
stale: true
text: spell it

id: 2
path: "a"
side: new
line: 4
anchor: "three"
stale: false
text: keep this
</diff-changes>`)

	w.putFiles(project, "a", "one\ntwo\n")
	expectEqual(t, len(s.reviewFile("a").Choices), 3)
}

func TestDiffShowsOneTurnEvenOutsideARepository(t *testing.T) {
	w := newWorld(t)
	w.Launch.ApprovalMode = "auto"
	s := w.start()
	for _, name := range []string{"a", "b"} {
		w.Provider.Queue(calling(toolCall("write", "file_path", name, "content", name+"\n")), saying("done"))
		s.run("Write " + name)
	}
	expectContains(t, noticeText(s.run("/diff last")), `"last" is not a turn`)

	s.submit("/diff")
	turns := s.question()
	expectEqual(t, turns.Choices, []ports.Choice{{Value: "2", Label: "2 Write b"}, {Value: "1", Label: "1 Write a"}})
	files := s.pressOn(turns, ports.KeyEnter, "1")
	expectEqual(t, files.Choices, []ports.Choice{{Value: "a", Label: "a", Detail: "+1 -0, new"}})
	expectEqual(t, s.pressOn(files, ports.KeyEnter, "a").Preview.Diff, "@@ -0,0 +1 @@\n+a\n")
}
