package headless

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"mirror/ports"
)

const (
	maxPiped = 8 << 20
	// patience is how long standard input may stay silent before the user is told.
	patience = 3 * time.Second
)

// ReadPrompt joins the prompt from the command line with whatever is piped in.
func ReadPrompt(ctx context.Context, argument string, streams Streams) (ports.Submit, error) {
	var piped string
	if _, typed := terminal(streams.In); !typed || argument == "-" {
		var err error
		if piped, err = streams.readPiped(ctx); err != nil {
			return ports.Submit{}, err
		}
	}
	blank := argument == "-" || strings.TrimSpace(argument) == ""
	switch {
	case blank && piped == "":
		return ports.Submit{}, &ports.UsageError{Err: errors.New("the prompt is blank. Use: mirror run PROMPT, or pipe it in")}
	case blank:
		return ports.Submit{Text: piped, Literal: true}, nil
	case piped == "":
		return ports.Submit{Text: argument}, nil
	}
	return ports.Submit{Text: argument + ports.PipedStart + piped + "\n</stdin>", Piped: true}, nil
}

func (s Streams) readPiped(ctx context.Context) (string, error) {
	var data []byte
	finished := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(s.In, maxPiped+1))
		finished <- err
	}()
	for silence := time.After(patience); ; {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-silence:
			_, _ = fmt.Fprintln(s.Err, "mirror: waiting for stdin to end. If nothing is to be piped in, add </dev/null")
		case err := <-finished:
			if err != nil {
				return "", fmt.Errorf("cannot read stdin: %w. If nothing is to be piped in, add </dev/null", err)
			}
			return pipedText(data)
		}
	}
}

// pipedText keeps the text as it came, since it is often a diff or a log.
func pipedText(data []byte) (string, error) {
	switch text := string(data); {
	case len(data) > maxPiped:
		return "", &ports.UsageError{Err: errors.New("stdin is larger than 8 MiB. Save it to a file and name that in the prompt")}
	case strings.ContainsRune(text, 0):
		return "", &ports.UsageError{Err: errors.New("stdin is not UTF-8 text. Convert it, or save it to a file and name that in the prompt")}
	case strings.TrimSpace(text) == "":
		return "", nil
	default:
		return strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), "\r\n"), nil
	}
}
