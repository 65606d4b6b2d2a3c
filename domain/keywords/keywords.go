// Package keywords reduces text to the words that it can be found by. Stores index
// its results, so a change here needs a migration that indexes them again.
package keywords

import (
	"strings"
	"unicode"
)

const (
	longest = 40
	// filler words say nothing about a subject.
	filler = " about after again all also always am an and any are as at be because been before being but by can could did do does doing don" +
		" for from get had has have he her here him his how if in into is it its just let like ll make may me more most much must my need never no not now" +
		" of ok okay on once one only or other our out over please re same she should so some such than thank thanks that the their them then there" +
		" these they this those to too up us use used user uses using ve very want was we were what when where which while who why will with would yes you your "
)

// Of returns the distinct keywords of a text in order, as lower-case letters and
// digits. Forms of one English word mostly give the same keyword. Scripts that
// have no spaces give each pair of neighbouring characters.
func Of(text string) []string {
	var found []string
	seen := map[string]bool{}
	add := func(word string) {
		if !seen[word] {
			seen[word], found = true, append(found, word)
		}
	}
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	for run := range strings.FieldsFuncSeq(strings.ToLower(text), apart) {
		for word := range strings.FieldsFuncSeq(run, unspaced) {
			if len(word) > 1 && len(word) <= longest && !strings.Contains(filler, " "+word+" ") {
				add(stem(word))
			}
		}
		for phrase := range strings.FieldsFuncSeq(run, func(r rune) bool { return !unspaced(r) }) {
			characters := []rune(phrase)
			for i := range max(len(characters)-1, 1) {
				add(string(characters[i:min(i+2, len(characters))]))
			}
		}
	}
	return found
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// stem drops common endings, and leaves at least three letters.
func stem(word string) string {
	for _, endings := range [][]string{{"s"}, {"ing", "ed", "ment", "ion"}, {"e", "y"}, {"i"}} {
		for _, ending := range endings {
			if rest, found := strings.CutSuffix(word, ending); found && len(rest) >= 3 {
				word = rest
				break
			}
		}
	}
	if last := len(word) - 1; last >= 3 && word[last] == word[last-1] && word[last] >= 'a' && word[last] <= 'z' {
		return word[:last]
	}
	return word
}
