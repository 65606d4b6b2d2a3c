//go:build unix

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"mirror/tests/modelserver"
)

func TestARefusedEffortAndOutputLimitAreShownOnce(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.width = 200
	s.server.Script(func(r modelserver.Request) modelserver.Reply {
		switch {
		case r.Effort == "xhigh":
			return modelserver.Reply{Status: http.StatusBadRequest, Body: "unknown reasoning effort"}
		case r.MaxTokens > 0:
			return modelserver.Reply{Status: http.StatusBadRequest, Body: "too many output tokens"}
		}
		return modelserver.Reply{Text: "Heard " + r.Last().Text + " at " + r.Effort}
	})
	c := s.start()
	c.submit("one")
	c.await("Heard one at high")
	c.submit("two")
	c.await("Heard two at high")

	for text, times := range map[string]int{
		"refused effort xhigh for scripted, so mirror uses high.": 1, "refused an output limit of 64000 tokens": 1, "xhigh": 1,
	} {
		if got := strings.Count(c.everything(), text); got != times {
			t.Errorf("%q shows %d times in:\n%s", text, got, c.everything())
		}
	}
}

func TestARefusedFastTierIsShownOnce(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.server.Queue(modelserver.Reply{Status: http.StatusBadRequest, Body: "unsupported service_tier"}, oneCall("ls", `{}`), modelserver.Reply{Text: "Done."})
	ran := s.run("", "--api", "openai-responses", "-c", "fast=on", "run", "Look")
	ran.expect(t, 0, "Done.\n")
	identical(t, strings.Count(ran.Err, "refused the priority tier of /fast for scripted, so mirror uses the standard tier."), 1)
}
