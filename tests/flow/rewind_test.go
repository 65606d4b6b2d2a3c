package flow_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"mirror/ports"
)

// twoTurns has a tool make a, and then a command make b and delete a.
func twoTurns(t *testing.T) *session {
	w := newWorld(t)
	w.Launch.ApprovalMode = "auto"
	w.Files.Put(project+"/.env", "a secret")
	w.Shell.On("mv", func(context.Context, ports.Job) int {
		w.Files.Put(project+"/b", "text")
		_ = w.Files.Remove(project + "/a")
		return 0
	})
	w.Provider.Queue(calling(toolCall("write", "file_path", "a", "content", "text")), saying("ok"), calling(toolCall("bash", "command", "mv a b")), saying("ok"))
	s := w.start()
	s.run("make a")
	s.run("move it")
	return s
}

func (s *session) filesAB() [2]string {
	return [2]string{s.Files.Content(project + "/a"), s.Files.Content(project + "/b")}
}

func TestRewindForksKeepsTheFilesAndHandsThePromptBack(t *testing.T) {
	s := twoTurns(t)
	original := s.status.Conversation
	s.Provider.Queue(saying("summary"))
	s.run("/compact")

	s.submit("/rewind")
	q := s.question()
	expectEqual(t, choiceLabels(q), []string{"2. move it", "1. make a"})
	s.answer(q, "2")

	expectEqual(t, only[ports.Draft](s.idle()), []ports.Draft{{Text: "move it"}})
	expectEqual(t, s.filesAB(), [2]string{"", "text"})
	_, kept, _ := s.Conversations.Load(t.Context(), original)
	_, forked, _ := s.Conversations.Load(t.Context(), s.status.Conversation)
	expectEqual(t, kept[len(forked)].Message.Text, "move it")
	expectEqual(t, forked, kept[:len(forked)])
}

func TestTabChoosesBothAndTheForkCanStillUndoEarlierTurns(t *testing.T) {
	s := twoTurns(t)
	expectContains(t, noticeText(s.run("/changes")), "1. make a\n  created  a\n2. move it\n  deleted  a  ? changed while a command ran\n  created  b")
	expectEqual(t, s.Snapshots.Holds("a secret"), false)

	s.submit("/rewind")
	q := s.question()
	for range 2 {
		s.send(ports.Answer{Question: q.ID, Key: ports.KeyTab})
		q = s.question()
	}
	s.answer(q, "2")
	q = s.question()
	expectEqual(t, choiceLabels(q), []string{"[x] recreate a", "[x] delete b"})
	s.answer(q, "0")
	expectContains(t, noticeText(s.idle()), "Rewound the conversation", "Restored 2 files")
	expectEqual(t, s.filesAB(), [2]string{"text", ""})

	s.submit("/rewind --to 1 --mode=FILES")
	s.answer(s.question(), "0")
	s.idle()
	expectEqual(t, s.filesAB(), [2]string{"", ""})
	s.Provider.Queue(saying("ok"))
	s.run("and now?")
	messages := s.request(5).Messages
	expectContains(t, messages[len(messages)-3].Context+messages[len(messages)-2].Context, "earlier state of these files:\n  a", s.status.Conversation)
}

func TestARewindThatIsRefusedOrDeclinedChangesNothing(t *testing.T) {
	s := twoTurns(t)
	original := s.status.Conversation
	for line, says := range map[string]string{
		"/rewind --to 0": "count from 1", "/rewind --to 3": "has 2", "/rewind --to x": `no prompt "x"`, "/rewind --mode all": "not a mode",
		"/rewind 1": "not an option", "/rewind --to 1 --dry-run": "Dry run", "/restore": "/checkpoints", "/restore 1": "no checkpoint 1",
		"/checkpoint none": `no "none"`, "/checkpoint .env": "secrets", "/checkpoints": "no checkpoints",
	} {
		expectContains(t, noticeText(s.run(line)), says)
	}
	s.submit("/rewind --to 1 --mode both")
	s.send(ports.Answer{Question: s.question().ID, Key: ports.KeyEscape})
	s.idle()
	s.Snapshots.FailSaves(errors.New("the disk is full"))
	s.submit("/rewind --to 1 --mode both")
	s.answer(s.question(), "0")
	expectContains(t, noticeText(s.idle()), "no file was changed", "the disk is full")

	expectEqual(t, s.filesAB(), [2]string{"", "text"})
	expectEqual(t, s.status.Conversation, original)
}

func TestATurnThatCannotBeRecordedGoesOnWithOneWarning(t *testing.T) {
	s := twoTurns(t)
	s.Snapshots.FailSaves(errors.New("the disk is full"))
	s.Provider.Queue(calling(toolCall("write", "file_path", "a", "content", "again")), saying("ok"))

	notices := noticeText(s.run("again"))

	expectEqual(t, strings.Count(notices, "the disk is full"), 1)
	expectEqual(t, s.filesAB(), [2]string{"again", "text"})
}
