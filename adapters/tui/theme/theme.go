// Package theme holds the styles and glyphs of the terminal interface.
//
// Colours come from the 256-colour palette, so that they are short to write and
// keep their contrast whatever the terminal's own scheme. Body text is left in
// the terminal's colour. Whatever a colour says, a glyph or a word says too.
package theme

import (
	"strings"

	"mirror/ports"
)

// Reset ends every style.
const Reset = "\x1b[m"

// Style is the parameters of an SGR sequence. The zero value changes nothing.
type Style string

// Render returns text in the style. The text must not hold styles of its own.
func (s Style) Render(text string) string {
	if s == "" || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + Reset
}

// With returns both styles at once.
func (s Style) With(other Style) Style {
	if s == "" || other == "" {
		return s + other
	}
	return s + ";" + other
}

// Colour returns the palette index of a style that is only a colour.
func (s Style) Colour() string { return strings.TrimPrefix(string(s), "38;5;") }

// Theme is a look. Themes can be compared, to tell whether a redraw is due.
type Theme struct {
	// Accent marks what is active or the user's; Muted is for details and hints.
	Accent, Muted           Style
	Success, Warning, Error Style
	// Selected is the highlighted row of a list.
	Strong, Selected Style

	Heading, Code, Link                        Style
	Keyword, Literal, Number, Comment, Defined Style
	Added, Removed, AddedWord, RemovedWord     Style

	Glyphs
}

// New returns the theme that the user asked for. darkBackground is what is known
// of the terminal, and decides where the user left the choice open.
func New(appearance ports.Appearance, darkBackground bool) Theme {
	var t Theme
	switch {
	case appearance.NoColor:
		t = colourless()
	case appearance.Theme == "dark", appearance.Theme != "light" && darkBackground:
		t = dark()
	default:
		t = light()
	}
	t.Strong = "1"
	t.Heading, t.Selected, t.Link = t.Strong.With(t.Accent), t.Strong.With(t.Accent), t.Accent.With("4")
	t.Glyphs = unicodeGlyphs()
	if appearance.ASCII {
		t.Glyphs = asciiGlyphs()
	}
	return t
}

func dark() Theme {
	return Theme{
		Accent: "38;5;111", Muted: "38;5;245", Success: "38;5;114", Warning: "38;5;179", Error: "38;5;210",
		Code: "38;5;152", Keyword: "38;5;140", Literal: "38;5;108", Number: "38;5;180", Comment: "38;5;245", Defined: "38;5;110",
		Added: "38;5;114", Removed: "38;5;210", AddedWord: "1;38;5;194;48;5;22", RemovedWord: "1;38;5;224;48;5;52",
	}
}

func light() Theme {
	return Theme{
		Accent: "38;5;26", Muted: "38;5;242", Success: "38;5;28", Warning: "38;5;130", Error: "38;5;160",
		Code: "38;5;24", Keyword: "38;5;91", Literal: "38;5;28", Number: "38;5;130", Comment: "38;5;242", Defined: "38;5;25",
		Added: "38;5;28", Removed: "38;5;124", AddedWord: "1;38;5;22;48;5;194", RemovedWord: "1;38;5;88;48;5;224",
	}
}

func colourless() Theme {
	return Theme{Error: "1", AddedWord: "7", RemovedWord: "7"}
}
