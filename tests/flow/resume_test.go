package flow_test

import (
	"errors"
	"testing"
	"time"

	"mirror/domain/conversation"
	"mirror/domain/setting"
	"mirror/ports"
)

func TestTheNextDayExtendsTheLastRequestAndAppendsWhatChanged(t *testing.T) {
	w := newWorld(t)
	w.Files.Put(project+"/AGENTS.md", "Use tabs.")
	w.Provider.Queue(saying("one"), saying("two"), saying("three"))
	first := w.start()
	first.run("hi")
	first.quit()
	w.Clock.Advance(24 * time.Hour)
	w.Files.Put(project+"/AGENTS.md", "Use spaces.")
	w.Launch.Continue = true

	s := w.start()
	s.run("again")
	s.run("more")

	expectEqual(t, s.status.Conversation, first.status.Conversation)
	expectEqual(t, w.request(3).Setup, w.request(1).Setup)
	messages := outline(w.request(3).Messages)
	expectContains(t, messages[2], "2027-01-02", "Use spaces.")
	expectEqual(t, append(messages[:2], messages[3:]...), []string{"user: hi", "assistant: one", "user: again", "assistant: two", "user: more"})
}

func TestAfterACrashEachCallHasOneResultAndNoneRunsAgain(t *testing.T) {
	w := newWorld(t)
	calls := []conversation.Call{{ID: "1", Name: "bash"}, {ID: "2", Name: "bash"}, {ID: "3", Name: "bash"}}
	_, err := w.Conversations.Append(t.Context(), conversation.Conversation{ID: "0b1e7a52-5a40-4c57-9a55-0d5c1b1f8f11", Dir: project}, []conversation.Entry{
		{Message: &conversation.Message{Role: conversation.User, Text: "go"}},
		{Message: &conversation.Message{Role: conversation.Assistant, Calls: calls}},
		{Message: calls[0].Answer(conversation.Succeeded, "ok")},
		{Started: []conversation.Start{{CallID: "2", Name: "bash"}}},
	})
	expectEqual(t, err, nil)
	w.Launch.Continue = true
	w.Provider.Queue(saying("ok"))

	w.start().run("next")

	expectEqual(t, outline(w.request(1).Messages)[2:], []string{"bash succeeded", "bash unknown", "bash not_run", "user: next"})
}

func TestWhicheverEntryIsDamagedTheConversationGoesOn(t *testing.T) {
	for id := range int64(6) {
		w := newWorld(t)
		w.Provider.Queue(calling(toolCall("ls")), saying("one"), saying("two"))
		first := w.start()
		first.run("hi")
		first.quit()
		w.Conversations.Damage(id + 1)
		w.Launch.Continue = true

		s := w.start()

		expectContains(t, noticeText(s.seen), "damaged")
		expectEqual(t, endOf(t, s.run("again")), ports.TurnEnded{})
	}
}

func TestAPromptThatCannotBeStoredGoesBackToTheComposer(t *testing.T) {
	w := newWorld(t)
	w.Conversations.FailAppends(errors.New("disk is full"))

	events := w.start().run("precious")

	expectEqual(t, only[ports.Draft](events), []ports.Draft{{Text: "precious"}})
	expectContains(t, endOf(t, events).Error, "disk is full")
	expectEqual(t, len(w.Provider.Requests()), 0)
}

func TestABusyStoreIsWaitedForWithANotice(t *testing.T) {
	w := newWorld(t)
	w.Conversations.FailAppends(ports.ErrBusy)
	w.Provider.Queue(saying("ok"))
	s := w.start()

	s.submit("hi")
	expectContains(t, await[ports.Notice](s).Text, "locked", "state.db")
	w.Conversations.FailAppends(nil)

	expectEqual(t, endOf(t, s.idle()), ports.TurnEnded{})
	expectEqual(t, outline(w.request(1).Messages), []string{"user: hi"})
}

func TestAPromptSentBeforeTrustWaitsAndRunsOnce(t *testing.T) {
	w := newWorld(t)
	w.set("trusted_directories", []string{"/work"})
	w.Config.SetText(setting.Project, project, `{"disabled_tools": ["bash"], "approval_mode": "auto"}`)
	w.Provider.Queue(saying("ok"))
	s := w.launch()
	question := s.question()
	expectEqual(t, question.Title, "Continue and trust this folder?")

	s.submit("early")
	expectEqual(t, await[ports.Status](s).Queued, []string{"early"})
	s.answer(question, ports.Yes)
	s.idle()

	expectEqual(t, outline(w.request(1).Messages), []string{"user: early"})
	expectEqual(t, len(w.Provider.Requests()), 1)
	expectEqual(t, s.status.Mode, "approve")
	expectContains(t, noticeText(s.seen), "cannot set approval_mode")
	expectContains(t, w.Config.Text(setting.User, ""), `["/work","/work/project"]`)
	for _, tool := range w.request(1).Setup.Tools {
		expectEqual(t, tool.Name == "bash", false)
	}
}

func TestDecliningTrustQuitsAndRunsNothing(t *testing.T) {
	w := newWorld(t)
	w.set("trusted_directories", nil)
	s := w.launch()
	s.submit("early")

	s.answer(s.question(), ports.No)

	expectEqual(t, await[ports.Quit](s), ports.Quit{})
	expectEqual(t, len(w.Provider.Requests()), 0)
}
