// Package approval decides which tool calls run, which need the user's consent
// and which are refused.
package approval

// Effect is the most that a call can do.
type Effect string

// The effects. Any other value counts as Execute.
const (
	Read    Effect = "read"
	Write   Effect = "write"
	Execute Effect = "execute"
	// Network reads from a host of the model's choosing, and changes nothing here.
	Network Effect = "network"
)

// Action is what a call would do.
type Action struct {
	Effect Effect
	// Paths are the files and folders that it touches: absolute, symlinks resolved.
	Paths []string
	// Aliases are other absolute names by which the call reaches Paths. They can only count against it.
	Aliases []string
	// Like names another tool whose ask and deny rules hold for it too.
	Like string
	// Records marks a Read that changes mirror's own records, such as its memory.
	Records bool
	// Command is the shell command that it runs, if any.
	Command string
	// Confined means that the sandbox bounds its files and network as the mode needs.
	Confined bool
	// Unconfined, if set, says why a sandbox that should hold it will not.
	Unconfined string
	// Warning, if set, is a risk that only the user can accept, call by call and in every mode.
	Warning string
}

// Call is an action with all that rules know it by.
type Call struct {
	Tool string
	Action
	// Script is Command, parsed.
	Script Script
}

// Policy is the rights of a workspace. Its paths are absolute and clean, with symlinks resolved.
type Policy struct {
	Mode Mode
	Home string
	// Writable are the workspace, which is first, the added directories and Scratch.
	Writable []string
	// Readable are the folders that may be read unasked, Writable among them.
	Readable []string
	// Scratch are mirror's own folders, which the file tools may write in every mode.
	Scratch []string
	Rules   []Rule
}

// Verdict is what becomes of a call.
type Verdict int

// The verdicts, the mildest first.
const (
	Allow Verdict = iota
	Ask
	Deny
)

// Verdicts lists the verdicts, the strictest first.
func Verdicts() []Verdict { return []Verdict{Deny, Ask, Allow} }

func (v Verdict) String() string { return [...]string{"allow", "ask", "deny"}[v] }

// Decision is a verdict and its cause.
type Decision struct {
	Verdict Verdict
	// Reason is a phrase for people and the model.
	Reason string
	// Routine marks an Ask that has no cause but the mode.
	Routine bool
}
