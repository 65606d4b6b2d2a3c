package web

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"mirror/ports"
)

const (
	// maxShown is about 8,000 tokens.
	maxShown = 32_000
	// maxLine lets a page that is one long line be paged too.
	maxLine           = 4000
	defaultMatchLines = 250
	// maxMatches bounds the work of a search.
	maxMatches = 100_000
)

// view is the part of a page that a call asks for.
type view struct {
	browseRequest
	pattern *regexp.Regexp
}

func newView(r browseRequest) (view, error) {
	if r.Pattern == "" {
		return view{browseRequest: r}, nil
	}
	flags := "m"
	if r.IgnoreCase {
		flags += "i"
	}
	if r.Multiline {
		flags += "s"
	}
	pattern, err := regexp.Compile("(?" + flags + ")" + r.Pattern)
	if err != nil {
		return view{}, fmt.Errorf("pattern is not a regular expression in RE2 syntax: %w", err)
	}
	r.MaxLines = cmp.Or(r.MaxLines, defaultMatchLines)
	return view{r, pattern}, nil
}

func breakLongLines(text string) string {
	var broken strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\uFFFD")) {
		for len(line) > maxLine+len("\n") {
			end := strings.LastIndexByte(line[:maxLine], ' ') + 1
			if end < maxLine/2 {
				end = len(strings.ToValidUTF8(line[:maxLine], ""))
			}
			broken.WriteString(line[:end] + "\n")
			line = line[end:]
		}
		broken.WriteString(line)
	}
	return strings.TrimRight(broken.String(), " \t\n")
}

func (v view) show(page ports.Page) (string, error) {
	head := fmt.Sprintf("URL: %.*s\n", maxURL, page.URL)
	if page.Title != "" {
		head = fmt.Sprintf("Title: %.300s\n", page.Title) + head
	}
	if page.Text == "" {
		return head + "\n[The page has no text. It may need JavaScript.]", nil
	}
	lines := strings.Split(page.Text, "\n")
	if v.pattern != nil {
		matched, count := v.match(page.Text, lines)
		if count == 0 || v.OutputMode == "count" {
			return fmt.Sprintf("%s\nMatches: %d", head, count), nil
		}
		lines = v.around(lines, matched)
	}
	if v.Offset >= len(lines) {
		return "", fmt.Errorf("offset %d is past the end: there are %d lines", v.Offset, len(lines))
	}
	end, size := v.Offset, 0
	for ; end < len(lines) && size+len(lines[end]) < maxShown && (v.MaxLines == 0 || end-v.Offset < v.MaxLines); end++ {
		size += len(lines[end]) + 1
	}
	text := head + "\n" + strings.Join(lines[v.Offset:end], "\n")
	if end < len(lines) {
		text += fmt.Sprintf("\n[Lines %d-%d of %d. Go on with offset=%d.]", v.Offset+1, end, len(lines), end)
	}
	return text, nil
}

// match marks the lines that a match touches, and counts the matches.
func (v view) match(text string, lines []string) (matched []bool, count int) {
	matched = make([]bool, len(lines))
	if !v.Multiline {
		for i, line := range lines {
			found := len(v.pattern.FindAllStringIndex(line, -1))
			matched[i], count = found > 0, count+found
		}
		return matched, count
	}
	line, at := 0, 0
	for _, span := range v.pattern.FindAllStringIndex(text, maxMatches) {
		line, at = line+strings.Count(text[at:span[0]], "\n"), span[0]
		for i := range strings.Count(strings.TrimSuffix(text[span[0]:span[1]], "\n"), "\n") + 1 {
			matched[line+i] = true
		}
		count++
	}
	return matched, count
}

// around numbers the matched lines and their context, as grep does.
func (v view) around(lines []string, matched []bool) (shown []string) {
	reach, next := min(v.ContextLines, len(lines)), 0
	for at, isMatch := range matched {
		if !isMatch {
			continue
		}
		if reach > 0 && len(shown) > 0 && at-reach > next {
			shown = append(shown, "--")
		}
		for next = max(next, at-reach); next < min(len(lines), at+reach+1); next++ {
			separator := "-"
			if matched[next] {
				separator = ":"
			}
			shown = append(shown, fmt.Sprint(next+1, separator, lines[next]))
		}
	}
	return shown
}
