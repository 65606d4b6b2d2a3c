package chat

import "strings"

const (
	openTag  = "<think>"
	closeTag = "</think>"
	spaces   = " \t\r\n"
)

type tagState int

const (
	beforeTag tagState = iota
	insideTag
	afterTag
	plainText
)

// thinkTags splits reasoning from a reply that opens with <think>. The tag
// anywhere else is ordinary text.
type thinkTags struct {
	say, think func(string)
	state      tagState
	held       string // what may be the start of a tag
}

func (t *thinkTags) write(text string) {
	text, t.held = t.held+text, ""
	switch t.state {
	case beforeTag:
		const mostSpaces = 64
		start := strings.TrimLeft(text, spaces)
		if rest, found := strings.CutPrefix(start, openTag); found {
			t.enter(insideTag, rest)
		} else if strings.HasPrefix(openTag, start) && len(text) < mostSpaces {
			t.held = text
		} else {
			t.enter(plainText, text)
		}
	case insideTag:
		thought, rest, found := strings.Cut(text, closeTag)
		if at := strings.LastIndexByte(text, '<'); !found && at >= 0 && strings.HasPrefix(closeTag, text[at:]) {
			thought, t.held = text[:at], text[at:]
		}
		t.think(thought)
		if found {
			t.enter(afterTag, rest)
		}
	case afterTag:
		if text = strings.TrimLeft(text, "\r\n"); text != "" {
			t.enter(plainText, text)
		}
	case plainText:
		t.say(text)
	}
}

func (t *thinkTags) enter(state tagState, text string) {
	t.state = state
	t.write(text)
}

func (t *thinkTags) flush() {
	if t.state == insideTag {
		t.think(t.held)
	} else {
		t.say(t.held)
	}
}
