package system

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mirror/domain/plaintext"
	"mirror/ports"
)

// Log implements ports.Log with a file for each conversation.
type Log struct {
	// dir is empty where nothing is to be stored.
	dir string
	// echo also sends everything to stderr.
	echo    bool
	mu      sync.Mutex
	secrets []string
}

// NewLog returns the log below ~/.mirror.
func NewLog(launch ports.Launch) *Log {
	log := &Log{echo: launch.Verbose && (launch.Errand || !launch.Interactive)}
	if !launch.NoSession {
		log.dir = filepath.Join(launch.Paths.Mirror, "logs")
	}
	return log
}

// Hide implements ports.Log.
func (l *Log) Hide(secret string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if secret != "" && !slices.Contains(l.secrets, secret) {
		l.secrets = append(l.secrets, secret)
	}
}

// Record implements ports.Log.
func (l *Log) Record(conversation, event string, attributes ...any) {
	l.add(conversation, "mirror.log", func(file *os.File) {
		slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{ReplaceAttr: l.redact})).Info(event, attributes...)
	})
}

// Output implements ports.Log.
func (l *Log) Output(conversation, text string) {
	l.add(conversation, "cli-stderr.log", func(file *os.File) {
		_, _ = file.WriteString(l.redact(nil, slog.String("", plaintext.Clean(text))).Value.String())
	})
}

func (l *Log) add(conversation, name string, write func(*os.File)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.echo {
		write(os.Stderr)
	}
	dir := filepath.Join(l.dir, cmp.Or(conversation, "startup"))
	if l.dir == "" || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	write(file)
	_ = file.Close()
}

func (l *Log) redact(_ []string, attribute slog.Attr) slog.Attr {
	for _, secret := range l.secrets {
		if text := fmt.Sprint(attribute.Value); strings.Contains(text, secret) {
			attribute.Value = slog.StringValue(strings.ReplaceAll(text, secret, "[hidden]"))
		}
	}
	return attribute
}
