package tools

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// exitMeaning explains an exit code that is an answer and not a failure. It gives
// nothing if the code may have come from another part of the script.
func exitMeaning(script string, exit int, complained bool) string {
	if exit != 1 {
		return ""
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) == 0 || canEndEarly(file) {
		return ""
	}
	name := lastProgram(file.Stmts[len(file.Stmts)-1])
	switch {
	case name == "find":
		return "find exited with 1: it met an error, so the list may be incomplete"
	case complained: // the shell gives 1 too, for a failed cd or redirection
		return ""
	case name == "grep" || name == "rg":
		return "No matches found"
	case name == "diff":
		return "Files differ"
	case name == "test" || name == "[":
		return "Condition is false"
	}
	return ""
}

func canEndEarly(file *syntax.File) (found bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && slices.Contains([]string{"set", "exit", "exec", "source", ".", "eval"}, program(call)) {
			found = true
		}
		return !found
	})
	return found
}

// lastProgram names the program that gives a statement its exit code, if that is certain.
func lastProgram(statement *syntax.Stmt) string {
	if statement.Negated {
		return ""
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return program(command)
	case *syntax.BinaryCmd:
		if left, _ := command.X.Cmd.(*syntax.CallExpr); command.Op != syntax.AndStmt || program(left) == "cd" {
			return lastProgram(command.Y)
		}
	}
	return ""
}

func program(call *syntax.CallExpr) string {
	if call == nil || len(call.Args) == 0 {
		return ""
	}
	return path.Base(call.Args[0].Lit())
}
