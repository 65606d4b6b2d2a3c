package fake

import (
	"fmt"
	"strings"
	"sync"
)

// Log is ports.Log in memory. Its zero value is empty.
type Log struct {
	mu      sync.Mutex
	texts   map[string]string
	secrets []string // in pairs with their replacement
}

// Hide implements ports.Log.
func (l *Log) Hide(secret string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if secret != "" {
		l.secrets = append(l.secrets, secret, "[hidden]")
	}
}

// Record implements ports.Log.
func (l *Log) Record(conversation, event string, attributes ...any) {
	l.Output(conversation, fmt.Sprintln(event, attributes))
}

// Output implements ports.Log.
func (l *Log) Output(conversation, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.texts == nil {
		l.texts = map[string]string{}
	}
	l.texts[conversation] += strings.NewReplacer(l.secrets...).Replace(text)
}

// Text returns what was recorded for a conversation.
func (l *Log) Text(conversation string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.texts[conversation]
}
