package conversation

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Said returns the text of a prompt or a reply, which is what a search looks at.
func (e Entry) Said() string {
	if e.Message == nil || e.Message.Role == Tool {
		return ""
	}
	return e.Message.Text
}

// Preview returns the start of the last thing said in entries.
func Preview(entries []Entry) string {
	for _, entry := range slices.Backward(entries) {
		if said := strings.TrimSpace(entry.Said()); said != "" {
			return strings.ReplaceAll(fmt.Sprintf("%.240s", said), "\x00", "")
		}
	}
	return ""
}

// Terms returns the distinct words of texts in lower case. In scripts that are
// written without spaces, each character is a word.
func Terms(texts ...string) []string {
	var terms []string
	seen := map[string]bool{"": true}
	add := func(term string) {
		if !seen[term] {
			seen[term], terms = true, append(terms, term)
		}
	}
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
			start := 0
			for at, r := range word {
				if r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
					add(word[start:at])
					add(string(r))
					start = at + len(string(r))
				}
			}
			add(word[start:])
		}
	}
	return terms
}
