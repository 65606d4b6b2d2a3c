package ports

import (
	"context"
	"time"
)

// Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	// Sleep returns after d, or with ctx's error as soon as that ends.
	Sleep(ctx context.Context, d time.Duration) error
}

// Env looks up an environment variable, like os.LookupEnv.
type Env func(name string) (value string, set bool)

// Get returns the variable's value, or "" if it is not set.
func (e Env) Get(name string) string {
	value, _ := e(name)
	return value
}

// Log keeps diagnostics by conversation. Failing to keep them is not an error.
type Log interface {
	// Record adds an event with its attributes, given as pairs of name and value.
	Record(conversation, event string, attributes ...any)
	// Output adds text that another program printed, without its control sequences.
	Output(conversation, text string)
	// Hide makes sure that secret is never recorded from now on.
	Hide(secret string)
}
