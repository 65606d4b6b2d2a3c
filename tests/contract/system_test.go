package contract_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mirror/adapters/fake"
	"mirror/adapters/system"
	"mirror/ports"
)

func TestSleepEndsAfterItsTimeOrWithItsContext(t *testing.T) {
	for name, clock := range map[string]ports.Clock{"system": system.Clock{}, "fake": &fake.Clock{}} {
		t.Run(name, func(t *testing.T) {
			before := clock.Now()
			failsWith(t, clock.Sleep(t.Context(), time.Millisecond), nil)
			same(t, clock.Now().Before(before.Add(time.Millisecond)), false)

			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			failsWith(t, clock.Sleep(ctx, time.Hour), context.Canceled)
		})
	}
}

func TestALogHoldsItsConversationAndNoSecret(t *testing.T) {
	home, memory := t.TempDir(), &fake.Log{}
	for name, under := range map[string]struct {
		ports.Log
		text func(string) string
	}{
		"fake": {memory, memory.Text},
		"files": {system.NewLog(ports.Launch{Paths: ports.Paths{Mirror: home}}), func(id string) string {
			data, _ := os.ReadFile(filepath.Join(home, "logs", id, "mirror.log"))
			printed, _ := os.ReadFile(filepath.Join(home, "logs", id, "cli-stderr.log"))
			return string(data) + string(printed)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			under.Hide(`sk-"secret`)

			under.Record("a", "request failed", "cause", errors.New(`bad key sk-"secret here`))
			under.Record("b", "other")
			under.Output("a", "printed\nsk-\"secret\n")

			text := under.text("a")
			if !strings.Contains(text, "request failed") || !strings.Contains(text, "bad key [hidden] here") || strings.Contains(text, "other") ||
				!strings.HasSuffix(text, "\nprinted\n[hidden]\n") {
				t.Fatalf("the log reads: %s", text)
			}
		})
	}
}
