package flow_test

import (
	"testing"
	"time"

	"mirror/adapters/fake"
	"mirror/domain/model"
	"mirror/ports"
)

func TestEffortFlagsAreWeighedAgainstTheSavedEffort(t *testing.T) {
	for name, c := range map[string]struct {
		saved, launchDefault, override string
		headless                       bool
		want                           model.Effort
	}{
		"nothing":                   {want: "xhigh"},
		"the launch default":        {launchDefault: "low", want: "low"},
		"saved over the default":    {saved: "medium", launchDefault: "low", want: "medium"},
		"a saved provider default":  {saved: "default", launchDefault: "low", want: ""},
		"the override over saved":   {saved: "medium", override: "max", want: "max"},
		"either flag when headless": {saved: "medium", launchDefault: "low", headless: true, want: "low"},
		"saved when headless":       {saved: "medium", headless: true, want: "medium"},
		"a level that Beam refuses": {override: "minimal", want: "low"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if c.saved != "" {
				w.start().run("/reasoning " + c.saved)
			}
			w.Launch.DefaultEffort, w.Launch.Effort, w.Launch.Interactive = c.launchDefault, c.override, !c.headless
			s := w.start()
			expectEqual(t, []model.Effort{s.status.Model.Effort, probe(s).Effort}, []model.Effort{c.want, c.want})
		})
	}
}

func TestEachModelKeepsItsOwnEffort(t *testing.T) {
	w := newWorld(t)
	w.Env["GROQ_API_KEY"] = "groq-key"
	s := w.start()
	s.submit("/reasoning")
	question := s.question()
	expectEqual(t, question.Choices[:3], []ports.Choice{
		{Value: "provider default"}, {Value: "none", Detail: "becomes low"}, {Value: "minimal", Detail: "becomes low"},
	})
	s.answer(question, "medium")
	s.idle()
	s.run("/model groq")
	expectEqual(t, s.status.Model.Effort, "high")
	expectEqual(t, noticeText(s.run("/reasoning none")), "Reasoning effort: low, since openai/gpt-oss-120b does not take none.")
	expectContains(t, noticeText(s.run("/reasoning lots")), "is not a reasoning effort")
	s.run("/model reflection")
	expectEqual(t, probe(s).Effort, "medium")
	s.run("/model groq")
	expectEqual(t, probe(s).Effort, "low")
}

func TestTheEffortKeyStepsThroughWhatTheModelTakes(t *testing.T) {
	s := newWorld(t).start()
	for _, want := range []model.Effort{"max", "low", "medium", "high", "xhigh"} {
		before := s.status.Model.Effort
		s.send(ports.Invoke{Command: "next-effort"})
		expectEqual(t, await(s, func(status ports.Status) bool { return status.Model.Effort != before }).Model.Effort, want)
	}
}

func TestFastModeAppliesWhereThereIsAPriorityTier(t *testing.T) {
	w := newWorld(t)
	w.Env["OPENAI_API_KEY"] = "openai-key"
	s := w.start()
	expectContains(t, noticeText(s.run("/fast on")), "no effect on Reflection")
	expectEqual(t, probe(s).Fast, false)
	s.run("/model openai")
	s = w.start()
	expectEqual(t, probe(s).Fast, true)
	expectEqual(t, noticeText(s.run("/fast quick")), "usage: /fast [on|off|status]")
	expectContains(t, noticeText(s.run("/fast status")), "is on")
	expectEqual(t, noticeText(s.run("/fast")), "Fast mode is off.")
	expectEqual(t, probe(s).Fast, false)
}

func TestTheWindowIsTheFlagThenTheListThenBuiltIn(t *testing.T) {
	w := newWorld(t)
	request := probe(w.start())
	expectEqual(t, []int{request.Model.Window, request.MaxTokens}, []int{256_000, 64_000})

	w.Provider.Serve("reflection", model.Info{ID: "Beam-1.0-501B-A23B", Window: 1_048_576, MaxOutput: 9000})
	request = probe(w.start())
	expectEqual(t, []int{request.Model.Window, request.MaxTokens}, []int{1_048_576, 9000})

	w.Launch.ContextWindow, w.Launch.MaxTokens = 50_000, 700
	request = probe(w.start())
	expectEqual(t, []int{request.Model.Window, request.MaxTokens}, []int{50_000, 700})
}

func TestARemoteListIsKeptForADayAndALocalOneForALaunch(t *testing.T) {
	for api, want := range map[string][]int{"openrouter": {20_000, 20_000, 20_000, 30_000}, "vllm": {20_000, 20_000, 30_000, 30_000}} {
		w := newWorld(t)
		w.Env["OPENROUTER_API_KEY"] = "router-key"
		launchFlags(api, "m", "")(w)
		w.Provider.Serve(api, model.Info{ID: "m", Window: 20_000})
		s := w.start()
		windows := []int{probe(s).Model.Window, probe(s).Model.Window}
		w.Provider = fake.NewProvider()
		w.Provider.Serve(api, model.Info{ID: "m", Window: 30_000})
		windows = append(windows, probe(w.start()).Model.Window)
		w.Clock.Advance(25 * time.Hour)
		expectEqual(t, append(windows, probe(w.start()).Model.Window), want)
	}
}

func TestAnOverflowTeachesTheTrueWindow(t *testing.T) {
	w := newWorld(t)
	w.Provider.Queue(fake.Reply{Err: &model.Failure{Kind: model.Overflow, Cause: "Too long.", Window: 16_000}})
	w.Provider.Script(func(fake.Request) fake.Reply { return saying("Done.") })
	s := w.start()
	s.run("hello")
	request := probe(s)
	expectEqual(t, request.Model.Window, 16_000)
	if request.MaxTokens >= 15_200 {
		t.Errorf("a reply of %d tokens leaves no room for the prompt", request.MaxTokens)
	}
}

func TestModelInfoDescribesAModelWithoutSwitching(t *testing.T) {
	s := newWorld(t).start()
	expectEqual(t, noticeText(s.run("/model-info anthropic/claude-opus-5-6")), `Model     anthropic/claude-opus-5-6
Provider  Anthropic, https://api.anthropic.com
Context   1M tokens (built-in figure)
Output    128k tokens
Efforts   low medium high xhigh max
Images    sent
Price     $4/$20 per million tokens, in/out`)
	expectContains(t, noticeText(s.run("/model-info")), "reflection/"+beam, "Images    not taken", "Price     unknown")
}

func TestAWindowThatTheListLacksIsAskedForAndKept(t *testing.T) {
	w := newWorld(t)
	w.Provider.Serve("reflection", model.Info{ID: beam})
	w.Provider.Describe(beam, 40_000)
	expectEqual(t, probe(w.start()).Model.Window, 40_000)

	w.Provider = fake.NewProvider()
	expectEqual(t, probe(w.start()).Model.Window, 40_000)
}

func TestTheStatusShowsTheEffortThatTheListAllows(t *testing.T) {
	w := newWorld(t)
	launchFlags("vllm", "m", "")(w)
	w.Provider.Serve("vllm", model.Info{ID: "m", Efforts: []model.Effort{"low", "medium"}})
	s := w.start()
	sent := probe(s).Effort
	expectEqual(t, []model.Effort{sent, s.status.Model.Effort}, []model.Effort{"medium", "medium"})
}
