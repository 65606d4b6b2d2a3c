package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"mirror/ports"
)

// maxListChars bounds the results of grep and ls.
const maxListChars = 20_000

// window is the part of a list that the model asked for.
type window struct{ offset, limit int }

func (w window) show(rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	if w.offset >= len(rows) {
		return fmt.Sprintf("[offset %d is past the end: there are %d rows.]", w.offset, len(rows))
	}
	end := w.offset + min(fitting(rows[w.offset:]), w.limit)
	text := strings.Join(rows[w.offset:end], "\n")
	if end < len(rows) {
		text += fmt.Sprintf("\n[There is more. Narrow the search, or go on with offset=%d.]", end)
	}
	return text
}

// fitting counts the leading rows that fit in maxListChars.
func fitting(rows []string) int {
	chars := 0
	for i, row := range rows {
		if chars += utf8.RuneCountInString(row) + 1; chars > maxListChars {
			return i
		}
	}
	return len(rows)
}

func unreadable(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("[Left out, as unreadable or too large: %d.]", count)
}

func withSearchLimit(run func(context.Context) (ports.Output, error)) func(context.Context) (ports.Output, error) {
	return func(ctx context.Context) (ports.Output, error) {
		ctx, cancel := context.WithTimeout(ctx, maxSearchTime)
		defer cancel()
		output, err := run(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("the search took over a minute and was stopped: narrow its path or pattern")
		}
		return output, err
	}
}
