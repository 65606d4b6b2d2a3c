package goal

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Verdict is the outcome of a check.
type Verdict string

// The verdicts.
const (
	Met        Verdict = "met"
	NotMet     Verdict = "not met"
	Impossible Verdict = "impossible"
)

const maxReason = 1000

// ParseVerdict reads a check's answer: a verdict, and after a colon or a line break its
// reason. A sentence that merely starts with such a word is no verdict.
func ParseVerdict(answer string) (verdict Verdict, reason string, ok bool) {
	const decoration = " \t\r\n*_`#\"'"
	answer = strings.TrimLeft(answer, decoration)
	if label := "verdict:"; len(answer) > len(label) && strings.EqualFold(answer[:len(label)], label) {
		answer = strings.TrimLeft(answer[len(label):], decoration)
	}
	head, reason := answer, ""
	if at := strings.IndexAny(answer, ":.\n-–—"); at >= 0 {
		_, size := utf8.DecodeRuneInString(answer[at:])
		head, reason = answer[:at], answer[at+size:]
	}
	words := strings.FieldsFunc(strings.ToLower(head), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(decoration, r) })
	switch verdict = Verdict(strings.Join(words, " ")); verdict {
	case Met, NotMet, Impossible:
		reason = strings.Join(strings.Fields(strings.TrimLeft(reason, " *")), " ")
		return verdict, cmp.Or(fmt.Sprintf("%.*s", maxReason, reason), "The check gave no reason."), true
	}
	return "", "", false
}
