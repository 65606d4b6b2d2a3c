// Package warning tells the user of a lasting fault once, however often it is met.
package warning

import (
	"sync"

	"mirror/ports"
)

// Once remembers what it has said. Its zero value is ready, and safe for concurrent use.
type Once struct{ said sync.Map }

// Say shows a warning, unless the user has had it.
func (o *Once) Say(w ports.Screen, text string) {
	if _, again := o.said.LoadOrStore(text, true); !again {
		w.Emit(ports.Notice{Level: ports.Warning, Text: text})
	}
}

// Reset lets every warning show again.
func (o *Once) Reset() { o.said.Clear() }
