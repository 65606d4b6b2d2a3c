package goal

import "testing"

func TestAVerdictIsReadAsModelsWriteItAndNeverGuessed(t *testing.T) {
	for answer, want := range map[string]string{
		"MET: all pass":                     "met/all pass",
		"**Not met:** two fail":             "not met/two fail",
		"Verdict: NOT_MET\r\nTwo fail.\r\n": "not met/Two fail.",
		"`IMPOSSIBLE` — no network":         "impossible/no network",
		" met ":                             "met/The check gave no reason.",
		"Met some of it: not the tests":     "/",
		"Metrics: fine":                     "/",
		"MET or NOT MET?":                   "/",
		"":                                  "/",
	} {
		if verdict, reason, ok := ParseVerdict(answer); string(verdict)+"/"+reason != want || ok != (want != "/") {
			t.Errorf("%q gives %q, %q, %v", answer, verdict, reason, ok)
		}
	}
}
