package contract_test

import "testing"

func TestGitClonesWhatIsCommitted(t *testing.T) {
	eachGit(t, func(t *testing.T, m *gitMachine) {
		remote, clone := m.top+"/remote", m.top+"/new/-clone"
		m.initialise(remote, "trunk")
		m.commit(remote, "first", "a/b.md", "committed")
		m.put(remote, "a/b.md", "edited")
		failsWith(t, m.Clone(t.Context(), "file://"+remote, clone), nil)
		if got := m.text(clone, "a/b.md"); got != "committed" {
			t.Fatalf("the clone holds %q", got)
		}
		if m.Clone(t.Context(), "file://"+m.top+"/missing", clone+"2") == nil {
			t.Fatal("a missing remote was cloned")
		}
	})
}
