package plaintext

import "strings"

// Fenced makes a clean Markdown code block that nothing in text can end.
func Fenced(language, text string) string {
	text = strings.TrimRight(Clean(text), "\n")
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + text + "\n" + fence
}
