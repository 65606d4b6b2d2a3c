package markdown

import (
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"mirror/adapters/tui/theme"
)

// maxHighlighted bounds the lines that are coloured, since lexers backtrack.
const maxHighlighted = 500

// highlighter colours code a line at a time.
type highlighter struct {
	language string // until the lexer is looked up
	lexer    chroma.Lexer
	// inside is the comment or string that the last line left open.
	inside span
}

type span struct{ open, end string }

func (h *highlighter) highlight(line string, th *theme.Theme) string {
	if th.Keyword == "" || len(line) > maxHighlighted || strings.TrimSpace(line) == "" {
		return line
	}
	if h.language != "" {
		h.lexer, h.language = findLexer(h.language), ""
	}
	if h.lexer == nil {
		return line
	}
	// A lexer keeps no state between calls. So the line goes after the opening of
	// the span that it starts in, and before a probe that tells if it ends in one.
	was, head := h.inside, ""
	if was.open != "" {
		head = was.open + "\n"
	}
	h.inside = span{}
	for _, s := range []span{{`"""`, `"""`}, {"'''", "'''"}, {"/*", "*/"}, {"<!--", "-->"}, {"`", "`"}} {
		if s != was && !strings.Contains(line, s.open) {
			continue
		}
		styled, next := h.paint(head, line, "x"+s.end+"\n", th)
		if next.InCategory(chroma.Comment) || next.InSubCategory(chroma.String) {
			h.inside = s
			return styled
		}
	}
	styled, _ := h.paint(head, line, "", th)
	return styled
}

// paint styles line, and returns the kind of token that probe starts in. The
// text comes from line, never from the tokens, so no lexer can change it.
func (h *highlighter) paint(head, line, probe string, th *theme.Theme) (styled string, probed chroma.TokenType) {
	next, err := h.lexer.Tokenise(nil, head+line+"\n"+probe)
	if err != nil {
		return line, chroma.Text
	}
	var out strings.Builder
	var style theme.Style
	written, at := 0, -len(head)
	for token := next(); token != chroma.EOF; token = next() {
		start := min(max(at, 0), len(line))
		at += len(token.Value)
		text := line[start:min(max(at, 0), len(line))]
		if wanted := tokenStyle(token.Type, th); wanted != style && strings.TrimSpace(text) != "" {
			out.WriteString(style.Render(line[written:start]))
			style, written = wanted, start
		}
		if at > len(line)+1 {
			probed = token.Type
			break
		}
	}
	out.WriteString(style.Render(line[written:]))
	return out.String(), probed
}

// findLexer goes by name alone. The registry's search of file patterns takes milliseconds.
func findLexer(name string) chroma.Lexer {
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		config := lexer.Config()
		if strings.EqualFold(config.Name, name) || slices.Contains(config.Aliases, name) {
			return lexer
		}
	}
	pattern := "*." + name
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		if slices.Contains(lexer.Config().Filenames, pattern) {
			return lexer
		}
	}
	return nil
}

// tokenStyle colours few things, which is calm to read and short to write.
func tokenStyle(token chroma.TokenType, th *theme.Theme) theme.Style {
	switch {
	case token == chroma.CommentPreproc, token.InCategory(chroma.Keyword), token == chroma.OperatorWord:
		return th.Keyword
	case token.InCategory(chroma.Comment), token == chroma.GenericPrompt:
		return th.Comment
	case token.InSubCategory(chroma.String):
		return th.Literal
	case token.InSubCategory(chroma.Number):
		return th.Number
	case token == chroma.GenericInserted:
		return th.Added
	case token == chroma.GenericDeleted:
		return th.Removed
	case slices.Contains([]chroma.TokenType{
		chroma.NameFunction, chroma.NameClass, chroma.NameBuiltin, chroma.NameTag, chroma.NameDecorator,
		chroma.GenericHeading, chroma.GenericSubheading,
	}, token):
		return th.Defined
	}
	return ""
}
