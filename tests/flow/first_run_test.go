package flow_test

import (
	"errors"
	"testing"

	"mirror/application/beta"
	"mirror/ports"
)

func TestTheFirstRunNoticeIsShownOnceAndAsksNothing(t *testing.T) {
	w := newWorld(t)
	w.set("usage_warning_acknowledged", false)
	s := w.start()
	expectContains(t, noticeText(s.seen), "Using Mirror")
	await[ports.Registry](s) // the settings are put in force again once it is saved
	expectEqual(t, []int{len(only[ports.Notice](s.seen)), len(only[ports.Question](s.seen))}, []int{1, 0})
	expectEqual(t, noticeText(w.start().seen), "")
}

// feedbackScreen is as much of a workspace as /feedback uses.
type feedbackScreen struct {
	ports.Workspace
	events []ports.Event
}

func (*feedbackScreen) Status() ports.Status     { return ports.Status{} }
func (f *feedbackScreen) Emit(event ports.Event) { f.events = append(f.events, event) }

func TestFeedbackOpensTheBuildsAddressOrElseNamesIt(t *testing.T) {
	const address = "https://example.test/feedback"
	w, screen := newWorld(t), &feedbackScreen{}
	feedback := beta.Extension(w.Launch, func(string) (string, bool) { return "", false }, w.Desktop, address).Commands[0]
	expectEqual(t, feedback.Run(t.Context(), screen, ""), nil)
	expectEqual(t, w.Desktop.Opened(), []string{address})

	w.Desktop.Fail(errors.New("no desktop"))
	expectEqual(t, feedback.Run(t.Context(), screen, ""), nil)
	expectContains(t, noticeText(screen.events), "Cannot open a browser: no desktop.\nGo to "+address)
}

func TestInitSendsAShortPromptWithGuidanceForTheModel(t *testing.T) {
	w := newWorld(t)
	w.Provider.Queue(saying("done"))
	w.start().run("/init the tests")
	prompt := w.request(1).Last()
	expectEqual(t, prompt.Text, "Write AGENTS.md for this project, or improve the one that is there. Focus: the tests")
	expectContains(t, prompt.Context, "run one test")
}
