package frontmatter_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mirror/application/frontmatter"
)

func TestFrontMatterIsReadAsPeopleWriteIt(t *testing.T) {
	for text, description := range map[string]string{
		"---\nname: 007\ndescription: Plain.\n---\nBody":                                      "Plain.",
		"\uFEFF\r\n--- \r\nName : 007 \r\n\r\nDESCRIPTION:\tPlain.\r\n---\r\n\r\nBody\r\n":    "Plain.",
		"---\n  name: 007\n  description: Indented.\n---\nBody":                               "Indented.",
		"---\nname: 007\n description: Slipped.\n---\nBody":                                   "Slipped.",
		"---\n# a: comment\nname: '007' # why\ndescription: \"Say \\\"hi\\\"\"\n---\nBody":    `Say "hi"`,
		"---\nname: 007\ndescription: Use when: it rains\n---\nBody":                          "Use when: it rains",
		"---\nname: 007\ndescription: [WIP] Tidy up\n---\nBody":                               "[WIP] Tidy up",
		"---\nname: 007\ndescription: \"Say \"hi\" twice\"\n---\nBody":                        `Say "hi" twice`,
		"---\ndescription: >-\n  Folded,\n  note: two\n\n  ---\nname: 007\n---\nBody":         "Folded, note: two ---",
		"---\ndescription: |\n\tTabs\n\there\nname: 007\n---\nBody":                           "Tabs here",
		"---\ndescription: Runs\nover lines\nname: 007\n---\nBody":                            "Runs over lines",
		"---\ndescription:\n  Starts below.\nname: 007\nhint: [a] [b\ntools:\n- x\n---\nBody": "Starts below.",
		"---\nname: 007\nmetadata:\n  name: other\n  description: Not this.\n---\nBody":       "",
	} {
		document, err := frontmatter.Parse([]byte(text))
		got := []any{document.Text("name"), document.Text("description"), document.Body, err}
		if diff := cmp.Diff([]any{"007", description, "Body", nil}, got); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestNestedFlagsAreFoundInBothStyles(t *testing.T) {
	for text, want := range map[string]bool{
		"policy:\n  other: 1\n  allow_it: False # no\n": false,
		"policy: {other: 1, allow-it: \"no\"}":          false,
		"policy:\n  allow_it: true":                     true,
		"other:\n  policy:\n    allow_it: false":        true,
	} {
		fields, err := frontmatter.ParseFields([]byte(text))
		if got := fields.Under("policy").Flag("allow_it", true); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestJunkInOneFieldLeavesTheOthersAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("[,],{,},\",',|,>,&a,*a,!,!!x,: ,- ,? ,#,%,\\,\\u,\t, ,\n   ,é,x,<<", ",")
	for range 5000 {
		var junk strings.Builder
		for range random.IntN(10) {
			junk.WriteString(pieces[random.IntN(len(pieces))])
		}
		document, err := frontmatter.Parse([]byte("---\njunk: " + junk.String() + "\nname: kept\n---\n"))
		if err != nil || document.Text("name") != "kept" || strings.Contains(document.Text("junk"), "\n") {
			t.Fatalf("%q gives %q, %v", junk.String(), document.Text("name"), err)
		}
	}
}
