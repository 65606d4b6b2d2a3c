package flow_test

import (
	"io/fs"
	"testing"

	"mirror/adapters/fake"
	"mirror/ports"
)

const savedKeyPath = home + "/.mirror/reflection_api_key"

func worldWithoutKey(t *testing.T) *world {
	w := newWorld(t)
	delete(w.Env, "REFLECTION_API_KEY")
	return w
}

// awaitNotice reads on to the next notice and returns its text.
func awaitNotice(s *session) string {
	s.t.Helper()
	return await[ports.Notice](s).Text
}

func TestReflectionsKeyIsTheFlagThenTheVariableThenTheFile(t *testing.T) {
	w := newWorld(t)
	w.Launch.APIKey = "from-flag"
	w.Files.Put(savedKeyPath, "\uFEFF from-file \r\n\r\n")
	expectEqual(t, probe(w.start()).Endpoint.Key, "from-flag")
	w.Launch.APIKey = ""
	expectEqual(t, probe(w.start()).Endpoint.Key, "test-reflection-key")
	w.Env["REFLECTION_API_KEY"] = " "
	expectEqual(t, probe(w.start()).Endpoint.Key, "from-file")

	w.Log.Record("c", "echo", "from-flag test-reflection-key from-file")
	expectEqual(t, w.Log.Text("c"), "echo [[hidden] [hidden] [hidden]]\n")
}

func TestTheConnectPromptSavesTheKeyPrivately(t *testing.T) {
	s := worldWithoutKey(t).launch()
	question := s.question()
	expectEqual(t, []any{question.Kind, question.Title}, []any{ports.Secret, "Connect to Reflection"})
	s.answer(question, " typed-key ")
	expectContains(t, awaitNotice(s), "Saved the key")
	expectEqual(t, probe(s).Endpoint.Key, "typed-key")
	stat, err := s.Files.Stat(savedKeyPath)
	if err != nil {
		t.Fatal(err)
	}
	expectEqual(t, []any{s.Files.Content(savedKeyPath), stat.Mode().Perm()}, []any{"typed-key\n", fs.FileMode(0o600)})
}

func TestAPromptWithoutAKeyAsksAgainAndIsNotLost(t *testing.T) {
	w := worldWithoutKey(t)
	w.Env["GROQ_API_KEY"] = "groq-key"
	s := w.launch()
	s.send(ports.Answer{Question: s.question().ID, Key: ports.KeyEscape})
	await[ports.Settled](s)

	s.submit("my prompt")
	s.send(ports.Answer{Question: s.question().ID, Key: ports.KeyEscape})
	expectEqual(t, await[ports.Draft](s).Text, "my prompt")
	expectContains(t, await[ports.TurnEnded](s).Error, "set REFLECTION_API_KEY")

	w.Provider.Queue(saying("Done."))
	s.submit("my prompt")
	question := s.question()
	expectEqual(t, question.Keys, []ports.KeyHint{{Key: "tab", Label: "use Groq"}})
	s.send(ports.Answer{Question: question.ID, Key: ports.KeyTab})
	expectEqual(t, await[ports.TurnEnded](s), ports.TurnEnded{})
	expectEqual(t, []string{s.request(1).Endpoint.Key, s.request(1).Last().Text}, []string{"groq-key", "my prompt"})
}

func TestWithSeveralProvidersTheConnectPromptLeadsToThePicker(t *testing.T) {
	w := worldWithoutKey(t)
	w.Env["GROQ_API_KEY"], w.Env["XAI_API_KEY"] = "groq-key", "xai-key"
	s := w.launch()
	s.send(ports.Answer{Question: s.question().ID, Key: ports.KeyTab})
	picker := s.question()
	expectEqual(t, pickerRows(picker), []string{"xAI: xai/grok-4.7", "Groq: groq/openai/gpt-oss-120b"})
	s.answer(picker, "xai/grok-4.7")
	expectContains(t, awaitNotice(s), "grok-4.7 on xAI")
	expectEqual(t, probe(s).Endpoint.Key, "xai-key")
}

func TestWithNobodyToAskABadKeyIsAConfigurationError(t *testing.T) {
	for key, want := range map[string]string{"": "set REFLECTION_API_KEY", "two\nlines": "REFLECTION_API_KEY has a line break"} {
		w := newWorld(t)
		w.Launch.Interactive, w.Env["REFLECTION_API_KEY"] = false, key
		quit := await[ports.Quit](w.launch())
		expectContains(t, quit.Error, want)
		expectEqual(t, quit.Usage, true)
	}
}

func TestLoggingOutReplacesTheSavedKey(t *testing.T) {
	w := worldWithoutKey(t)
	w.Files.Put(savedKeyPath, "wrong")
	s := w.start()
	expectEqual(t, probe(s).Endpoint.Key, "wrong")
	s.submit("/logout")
	question := s.question()
	expectEqual(t, w.Files.Content(savedKeyPath), "")
	s.answer(question, "right")
	s.idle()
	expectEqual(t, probe(s).Endpoint.Key, "right")
}

func TestLoggingOutLeavesTheVariable(t *testing.T) {
	w := newWorld(t)
	w.Files.Put(savedKeyPath, "saved")
	expectEqual(t, noticeText(w.start().run("/logout")), "Removed the saved Reflection key. The key from REFLECTION_API_KEY is still in use.")
}

func TestLoginShowsStatesButNoKeys(t *testing.T) {
	w := newWorld(t)
	w.Env["GEMINI_API_KEY"] = "gemini-key"
	s := w.start()
	expectContains(t, noticeText(s.run("/login")),
		"reflection    key from REFLECTION_API_KEY\n", "gemini        key from GEMINI_API_KEY\n",
		"anthropic     not connected: set ANTHROPIC_API_KEY\n", "openai-codex  not connected: run /login openai-codex\n")
	expectEqual(t, noticeText(s.run("/login grok")), "xAI: not connected: set XAI_API_KEY")
	expectContains(t, noticeText(s.run("/login gemni")), "Did you mean gemini?")
}

func TestTheKeyFlagStaysWithItsProvider(t *testing.T) {
	w := newWorld(t)
	launchFlags("", "m", customURL)(w)
	w.Launch.APIKey = "flag-key"
	w.Files.Put(modelsJSON, `[{"id": "m", "base_url": "`+customURL+`"}, {"id": "elsewhere", "base_url": "https://other.example/v1"}]`)
	s := w.start()
	var keys []string
	for _, name := range []string{"elsewhere", "reflection", "m"} {
		s.run("/model " + name)
		keys = append(keys, probe(s).Endpoint.Key)
	}
	expectEqual(t, keys, []string{"", "test-reflection-key", "flag-key"})
}

func TestAKeyGoesOnlyWhereItBelongs(t *testing.T) {
	for name, c := range map[string]struct{ api, id, baseURL, want string }{
		"OpenRouter's to OpenRouter":     {customAPI, "m", "https://openrouter.ai/api/v1", "router-key"},
		"OpenRouter's to loopback":       {customAPI, "m", "http://[::1]:9000/v1", "router-key"},
		"none to another host":           {customAPI, "m", "https://llm.example/v1", ""},
		"none to a lookalike":            {customAPI, "m", "https://openrouter.ai.example/v1", ""},
		"none to OpenRouter in clear":    {customAPI, "m", "http://openrouter.ai/api/v1", ""},
		"a vendor's to its gateway":      {"openai", "m", "https://gateway.example/v1", "openai-key"},
		"the host's own to its host":     {"openai", "m", "https://api.x.ai/v1", "xai-key"},
		"none needed by a gateway":       {"anthropic", "m", "https://gateway.example", ""},
		"an entry's to its address":      {"", "lab", "", "lab-key"},
		"an entry's to no other address": {"", "lab", "https://llm.example/v1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Env["OPENROUTER_API_KEY"], w.Env["OPENAI_API_KEY"], w.Env["XAI_API_KEY"], w.Env["LAB"] = "router-key", "openai-key", "xai-key", "lab-key"
			w.Files.Put(modelsJSON, `[{"id": "lab", "base_url": "https://lab.example/v1", "api_key_env": "LAB"}]`)
			w.Launch.Interactive = false
			launchFlags(c.api, c.id, c.baseURL)(w)
			expectEqual(t, probe(w.start()).Endpoint.Key, c.want)
		})
	}
}

func TestTheUserIsAskedOnceBeforeOpenRoutersKeyGoesElsewhere(t *testing.T) {
	for answer, want := range map[string]string{ports.Yes: "router-key", ports.No: ""} {
		w := newWorld(t)
		w.Env["OPENROUTER_API_KEY"] = "router-key"
		launchFlags("", "m", "https://llm.example/v1")(w)
		w.Provider.Queue(saying("Done."))
		s := w.start()
		s.submit("hello")
		question := s.question()
		expectEqual(t, question.Title, "Send OPENROUTER_API_KEY to https://llm.example?")
		s.answer(question, answer)
		s.idle()
		expectEqual(t, s.request(1).Endpoint.Key, want)
		expectEqual(t, probe(w.start()).Endpoint.Key, want)
	}
}

func TestCloudSetupSavesOllamasKey(t *testing.T) {
	s := newWorld(t).start()
	s.submit("/cloud-setup")
	s.answer(s.question(), "cloud-key")
	s.idle()
	s.run("/model ollama-cloud/big")
	expectEqual(t, destinationOf(probe(s)), destination{"ollama-cloud", "https://ollama.com", "cloud-key", "big"})
}

func TestSigningInToChatGPT(t *testing.T) {
	for name, c := range map[string]struct {
		act      func(*session, ports.Question)
		signedIn bool
	}{
		"in the browser": {func(s *session, _ ports.Question) { s.ChatGPT.Approve() }, true},
		"by pasting":     {func(s *session, q ports.Question) { s.answer(q, fake.ChatGPTRedirect) }, true},
		"given up":       {func(s *session, q ports.Question) { s.send(ports.Answer{Question: q.ID, Key: ports.KeyEscape}) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newWorld(t).start()
			s.submit("/login openai-codex")
			c.act(s, s.question())
			told := noticeText(s.idle())
			account, _ := s.ChatGPT.Account()
			expectEqual(t, []bool{account.SignedIn, told != ""}, []bool{c.signedIn, c.signedIn})
			expectEqual(t, s.Desktop.Opened(), []string{"https://auth.example.com/oauth/authorize?state=fake"})
		})
	}
}

func TestThePickerBehindTheConnectPromptExplainsAndAsksWhatItMust(t *testing.T) {
	w := worldWithoutKey(t)
	w.Env["OPENROUTER_API_KEY"] = "router-key"
	w.Files.Put(modelsJSON, `[{"id": "`+beam+`"}, {"id": "lab", "base_url": "https://lab.example/v1"}]`)
	choose := func(s *session, row string) string {
		s.send(ports.Answer{Question: s.question().ID, Key: ports.KeyTab})
		s.answer(s.question(), row)
		return awaitNotice(s)
	}
	expectContains(t, choose(w.launch(), "anthropic"), "set ANTHROPIC_API_KEY")
	s := w.launch()
	expectContains(t, choose(s, "lab at https://lab.example/v1"), "lab on https://lab.example")
	s.submit("hello")
	expectEqual(t, s.question().Title, "Send OPENROUTER_API_KEY to https://lab.example?")
}
