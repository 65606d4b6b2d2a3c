// Package approval decides which tool calls need the user's consent.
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
	// Command is the shell command that it runs, if any.
	Command string
	// Confined means that the sandbox bounds its files and network as the mode needs.
	Confined bool
	// Unconfined, if set, says why a sandbox that should hold it will not.
	Unconfined string
	// Warning, if set, is a risk that only the user can accept, call by call and in every mode.
	Warning string
}

// Policy is the rights of a workspace. Its paths are absolute, with symlinks resolved.
type Policy struct {
	Mode Mode
	Home string
	// Writable are the workspace, which is first, and the added directories.
	Writable []string
	// Readable are the folders that may be read unasked, Writable among them.
	Readable []string
}

// Decision is the verdict on an action.
type Decision struct {
	Ask bool
	// Outside lists the action's paths that leave the workspace.
	Outside []string
}

// Decide is the one place where a call is let through or put to the user.
func (p Policy) Decide(action Action) Decision {
	if action.Warning != "" || action.Unconfined != "" {
		return Decision{Ask: true}
	}
	if p.Mode == Auto || action.Confined && (p.Mode == Guarded || p.Mode == ReadOnly) {
		return Decision{}
	}
	var outside []string
	for _, path := range action.Paths {
		if !inside(p.Readable, path) {
			outside = append(outside, path)
		}
	}
	return Decision{Ask: action.Effect != Read || len(outside) > 0, Outside: outside}
}
