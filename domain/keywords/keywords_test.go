package keywords_test

import (
	"slices"
	"testing"

	"mirror/domain/keywords"
)

func TestFormsOfAWordGiveOneKeyword(t *testing.T) {
	for _, forms := range []string{
		"deploy Deploys deployed deploying deployment", "run runs running", "query queries queried",
		"migrate migration migrations migrating", "class classes", "cache caches cached caching", "commit commits committed",
	} {
		if got := keywords.Of(forms); len(got) != 1 {
			t.Errorf("%s gives %q", forms, got)
		}
	}
}

func TestFillerAndPunctuationGoAndUnspacedScriptsArePaired(t *testing.T) {
	want := []string{"café", "db", "port", "5432", "sql", "数据", "据库"}
	if got := keywords.Of(`What is the "Café" DB_PORT? It's 5432* OR sql数据库`); !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}
