package markdown

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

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
	} else if h.lexer.Config().Name == "JSON" {
		head = "{\n" // keys are known only inside an object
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

// Painter returns a function that colours single lines of a file, in any order.
func Painter(name string) func(line string, th *theme.Theme) string {
	h := highlighter{language: strings.ToLower(cmp.Or(strings.TrimPrefix(path.Ext(name), "."), path.Base(name)))}
	return func(line string, th *theme.Theme) string {
		h.inside = span{}
		return h.highlight(line, th)
	}
}

// paint styles line, and returns the kind of token that probe starts in. The
// text comes from line, never from the tokens, so no lexer can change it.
func (h *highlighter) paint(head, line, probe string, th *theme.Theme) (styled string, probed chroma.TokenType) {
	defer func() {
		if recover() != nil { // this is how Chroma's iterators report errors
			styled, probed = line, chroma.Text
		}
	}()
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
		if wanted := tokenStyle(token.Type, th); wanted != style && strings.TrimSpace(text) != "" && utf8.RuneStart(text[0]) {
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

// languages are those that get colour. Some of Chroma's rarer lexers loop for ever on
// text that they do not expect, so try a lexer on random text before adding it.
const languages = `awk bash c c# c++ clojure cmake console css dart diff docker elixir elm erlang fish go graphql groovy haskell
hcl html ini java javascript json julia kotlin lua makefile markdown nginx nix objective-c ocaml perl php postgresql powershell
protobuf python r jsx ruby rust scala scss sql svelte swift terraform toml typescript vue xml yaml zig`

// findLexer goes by name, and then by file extension. The registry's own search of file patterns takes milliseconds.
func findLexer(name string) (found chroma.Lexer) {
	pattern := "*." + name
	for known := range strings.FieldsSeq(languages) {
		lexer := lexers.Get(known)
		config := lexer.Config()
		if strings.EqualFold(config.Name, name) || slices.Contains(config.Aliases, name) {
			return lexer
		}
		if found == nil && slices.Contains(config.Filenames, pattern) {
			found = lexer
		}
	}
	return found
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
