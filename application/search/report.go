package search

import (
	"bytes"
	"strings"
)

// match records the line at start, and the context due since from. It returns
// the offset of the next line.
func (s *scanner) match(window []byte, from, start int) int {
	s.count++
	line, next := lineAt(window, start)
	if s.Detail != Lines {
		return next
	}
	s.showAfter(window, from, start)
	number := s.number(window, start)
	before := min(s.Before, number-1-s.shown)
	for at := linesBack(window, start, before); at < start; before-- {
		var near []byte
		near, at = lineAt(window, at)
		s.show(number-before, near, false)
	}
	s.show(number, line, true)
	s.owed = s.After
	return next
}

func (s *scanner) showAfter(window []byte, from, until int) {
	for ; s.owed > 0 && from < until; s.owed-- {
		var line []byte
		line, from = lineAt(window, from)
		s.show(s.shown+1, line, false)
	}
}

// show cuts a long line down to the part around its match.
func (s *scanner) show(number int, line []byte, match bool) {
	start, before, after := 0, "", ""
	if len(line) > maxColumns {
		if at := s.regexp.FindIndex(line); at != nil && at[0] > maxColumns/2 {
			start, before = at[0]-maxColumns/2, "[…]"
		}
		if len(line) > start+maxColumns {
			line, after = line[:start+maxColumns], "[…]"
		}
	}
	s.shown = number
	s.lines = append(s.lines, Line{Number: number, Text: before + strings.ToValidUTF8(string(line[start:]), "\uFFFD") + after, Match: match})
}

// number returns the number of the line at start, which only ever moves forward.
func (s *scanner) number(window []byte, start int) int {
	s.passed += bytes.Count(window[s.counted:start], []byte("\n"))
	s.counted = start
	return s.passed + 1
}

// lineAt returns a line without its ending, and the offset of the next one.
func lineAt(window []byte, start int) (line []byte, next int) {
	length := bytes.IndexByte(window[start:], '\n')
	if length < 0 {
		return window[start:], len(window)
	}
	return bytes.TrimSuffix(window[start:start+length], []byte("\r")), start + length + 1
}

// linesBack returns the offset of the line that is count lines before the one at start.
func linesBack(window []byte, start, count int) int {
	for ; count > 0 && start > 0; count-- {
		start = bytes.LastIndexByte(window[:start-1], '\n') + 1
	}
	return start
}
