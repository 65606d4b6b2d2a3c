package approval_test

import (
	"strings"
	"testing"

	"mirror/domain/approval"
)

const home, project = "/home/user", "/home/user/.mirror/worktrees/app"

// policy reads rules such as "deny read(x)". In it ~/link leads to /mnt, and the project's out to /etc.
func policy(t testing.TB, mode approval.Mode, rules ...string) approval.Policy {
	p := approval.Policy{Mode: mode, Home: home, Writable: []string{project, "/lib", "/scratch"}, Scratch: []string{"/scratch"}}
	p.Readable = append([]string{home + "/.mirror/output"}, p.Writable...)
	reader := approval.Reader{Dir: project, Home: home, Resolve: strings.NewReplacer(home+"/link", "/mnt", project+"/out", "/etc").Replace}
	for _, text := range rules {
		name, text, _ := strings.Cut(text, " ")
		rule, err := reader.Rule(map[string]approval.Verdict{"allow": approval.Allow, "ask": approval.Ask, "deny": approval.Deny}[name], text)
		if err != nil {
			t.Fatal(err)
		}
		p.Rules = append(p.Rules, rule)
	}
	return p
}

func file(effect approval.Effect, path string, aliases ...string) approval.Call {
	return approval.Call{Tool: string(effect), Action: approval.Action{Effect: effect, Paths: []string{approval.Locate(path, project, home)}, Aliases: aliases}}
}

func TestEachModeDecidesEachKindOfCall(t *testing.T) {
	const read, write = approval.Read, approval.Write
	tool := func(name string, action approval.Action) approval.Call {
		return approval.Call{Tool: name, Action: action}
	}
	mcp := tool("mcp__db__query", approval.Action{Effect: approval.Execute})
	for i, test := range []struct {
		call approval.Call
		// want has the verdicts in read-only, manual, guarded and auto.
		want  string
		rules []string
	}{
		{file(read, "a.go"), "allow allow allow allow", nil},
		{file(read, "/lib/a"), "allow allow allow allow", nil},
		{file(read, "/library/a"), "ask ask ask allow", nil},
		{file(read, "~/.mirror/output/1"), "allow allow allow allow", nil},
		{file(read, ".git/config"), "allow allow allow allow", nil},
		{file(read, ".env"), "ask ask ask allow", nil},
		{file(read, "/lib/sub/.ENV.local"), "ask ask ask allow", nil},
		{file(read, "settings", project+"/.env"), "ask ask ask allow", nil},
		{file(read, ".env.example"), "allow allow allow allow", nil},
		{file(write, "a.go"), "deny ask allow allow", nil},
		{file(write, "/lib/a"), "deny ask allow allow", nil},
		{file(write, "/scratch/a"), "allow allow allow allow", nil},
		{file(write, "~/.mirror/output/1"), "deny ask ask allow", nil},
		{file(write, ".git/hooks/pre-commit"), "deny ask ask allow", nil},
		{file(write, "/lib/sub/.GIT/config"), "deny ask ask allow", nil},
		{file(write, ".mirror/config.json"), "deny ask ask allow", nil},
		{file(write, ".gitignore"), "deny ask allow allow", nil},
		{mcp, "deny ask ask allow", nil},
		{tool("odd", approval.Action{}), "deny ask ask allow", nil},
		{tool("web", approval.Action{Effect: approval.Network}), "ask ask ask allow", nil},
		{tool("save", approval.Action{Effect: read, Records: true}), "deny allow allow allow", nil},
		{tool("bash", approval.Action{Command: "x", Confined: true}), "allow ask allow allow", nil},
		{tool("bash", approval.Action{Command: "x"}), "deny ask ask allow", nil},

		{tool("bash", approval.Action{Command: "x", Unconfined: "why"}), "deny ask ask ask", []string{"allow bash"}},
		{tool("web", approval.Action{Effect: approval.Network, Warning: "private"}), "ask ask ask ask", []string{"allow web"}},
		{mcp, "deny allow allow allow", []string{"allow  MCP__db "}},
		{mcp, "deny ask ask allow", []string{"allow mcp__d", "allow mcp__db__q"}},
		{mcp, "deny ask ask ask", []string{"allow mcp__db__query", "ask mcp__db__q*"}},
		{mcp, "deny deny deny deny", []string{"allow mcp__db__query", "deny mcp__*"}},
		{file(write, "docs/a/b.md"), "deny allow allow allow", []string{"allow edit(docs/**/*.md)"}},
		{file(write, "src/docs/b.md"), "deny ask allow allow", []string{"allow write(docs)", "allow read(src)"}},
		{file(write, "/etc/a"), "deny ask ask allow", []string{"allow write", "allow write(**)", "allow write(out/**)"}},
		{file(write, ".git/config"), "deny ask ask allow", []string{"allow write", "allow write(**)"}},
		{file(write, ".git/info/exclude"), "deny allow allow allow", []string{"allow write(.git/info)"}},
		{file(read, "/mnt/a"), "allow allow allow allow", []string{"allow read(~/link/)"}},
		{file(read, "~/.ssh/config"), "ask ask ask allow", []string{"allow read(~)"}},
		{file(read, "~/.mirror/auth.json"), "ask ask ask allow", []string{"allow read(/)"}},
		{file(read, ".env"), "allow allow allow allow", []string{"allow read(.env)"}},
		{file(read, "/lib/Private/a"), "deny deny deny deny", []string{"deny read(private/)"}},
		{file(read, "a.go"), "allow allow allow allow", []string{"deny read(worktrees)", "deny write(a.go)"}},
		{file(write, "a/b.sql"), "deny deny deny deny", []string{"deny read(*.sql)"}},
		{file(read, "/mnt/a"), "deny deny deny deny", []string{"deny read(~/link/*)"}},
		{file(write, "go.mod"), "deny ask ask ask", []string{"ask write(./go.mod)", "allow write(**)"}},
	} {
		var got []string
		for _, mode := range approval.Modes() {
			got = append(got, policy(t, mode, test.rules...).Decide(test.call).Verdict.String())
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%d: %+v under %q: got %s, want %s", i, test.call.Action, test.rules, got, test.want)
		}
	}
}

func TestWorkingInTheHomeFolderOpensNoCredentialsOrStartupFiles(t *testing.T) {
	p := approval.Policy{Mode: approval.Guarded, Home: home, Writable: []string{home}, Readable: []string{home}}
	for _, call := range []approval.Call{file(approval.Read, "~/.aws/config"), file(approval.Write, "~/.bashrc"), file(approval.Write, "~/.config/git/config")} {
		if got := p.Decide(call); got.Verdict != approval.Ask {
			t.Errorf("%v: got %v", call.Paths, got)
		}
	}
}

func BenchmarkDecideOnAFile(b *testing.B) {
	p, call := policy(b, approval.Guarded, "deny read(*.sql)", "ask write(migrations/**)"), file(approval.Write, "src/app/main.go", project+"/src/app/main.go")
	for b.Loop() {
		p.Decide(call)
	}
}

func BenchmarkWithholds(b *testing.B) {
	p := policy(b, approval.Guarded)
	for b.Loop() {
		p.Withholds(project + "/src/app/main.go")
	}
}
