package plaintext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Reveal is for text that the user is asked to approve, where nothing may be
// dropped. It spells out controls, invalid bytes, and characters that are
// invisible or that reorder their neighbours, as in <U+202E>. Tabs and newlines stay.
func Reveal(text string) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		invalid := r == utf8.RuneError && size == 1
		if invalid || isHidden(r) {
			out.WriteString(text[copied:at])
			copied = at + size
			if invalid {
				fmt.Fprintf(&out, "<0x%02X>", text[at])
			} else {
				fmt.Fprintf(&out, "<%U>", r)
			}
		}
		at += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r != '\n' && r != '\t' && unicode.IsControl(r)
	}
	const blankBraille = '\u2800'
	return !unicode.IsPrint(r) || r == blankBraille ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
