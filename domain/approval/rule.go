package approval

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// Rule gives a verdict to the calls of a tool, to a command or to some paths.
type Rule struct {
	Verdict Verdict
	// Text is the rule as written, such as "bash(git status *)".
	Text string

	// One of these is set.
	tool    string
	command *commandPattern
	path    *pathPattern
}

func (r Rule) String() string { return r.Verdict.String() + " " + r.Text }

// Tool is the name that the rule gives, if it is about all of a tool's calls.
func (r Rule) Tool() string { return r.tool }

// fit is how certainly a rule is about a call.
type fit int

const (
	never fit = iota
	perhaps
	surely
)

// Reader reads the rules of one workspace.
type Reader struct {
	Dir, Home string
	// Parse reads a shell command.
	Parse func(string) Script
	// Resolve follows the symlinks in a path, as far as it can.
	Resolve func(string) string
}

// Rule reads "tool" or "tool(pattern)". Its error names the rule.
func (r Reader) Rule(verdict Verdict, text string) (Rule, error) {
	rule := Rule{Verdict: verdict, Text: strings.TrimSpace(text)}
	name, pattern, opened := strings.Cut(rule.Text, "(")
	pattern, closed := strings.CutSuffix(pattern, ")")
	name, pattern = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(pattern)
	var err error
	switch {
	case name == "" || strings.ContainsFunc(strings.TrimSuffix(name, "*"), notInName):
		err = errors.New("it must start with a tool's name, as in bash(git status *), read(docs/**) or mcp__server__tool")
	case !opened || closed && name == "bash" && pattern == "*":
		rule.tool = name
	case !closed || pattern == "":
		err = errors.New("it must end with a pattern in brackets, or have no brackets")
	case name == "bash":
		rule.command, err = r.commandPattern(verdict, pattern)
	case name == "read":
		rule.path, err = r.pathPattern(verdict, Read, pattern)
	case name == "write" || name == "edit":
		rule.path, err = r.pathPattern(verdict, Write, pattern)
	default:
		err = errors.New("only bash, read, write and edit take a pattern")
	}
	if err != nil {
		return Rule{}, fmt.Errorf("the %s rule %.200q is malformed: %w", verdict, text, err)
	}
	return rule, nil
}

func notInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
}

// isFor reports whether the rule is about every call of a tool.
func (r Rule) isFor(tool string) bool {
	if r.tool == "" {
		return false
	}
	tool = strings.ToLower(tool)
	if start, open := strings.CutSuffix(r.tool, "*"); open {
		return strings.HasPrefix(tool, start)
	}
	isServer := strings.HasPrefix(r.tool, "mcp__") && strings.Count(r.tool, "__") == 1
	return tool == r.tool || isServer && strings.HasPrefix(tool, r.tool+"__")
}
