// Package goal holds a condition that the agent works towards, and when that work pauses.
package goal

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxIdle is how many goal turns in a row may pass with no tool call.
const maxIdle = 3

// Goal is set if it has a Condition. Its JSON is the stored format, which leaves it paused.
type Goal struct {
	Condition string    `json:"condition,omitempty"`
	Since     time.Time `json:"since,omitzero"`
	Checks    int       `json:"checks,omitzero"`
	// Reason is why the last check found it not met.
	Reason string `json:"reason,omitempty"`

	running     bool
	turns, idle int
}

// Clears reports whether the words after /goal ask to remove it.
func Clears(words string) bool {
	return slices.Contains([]string{"clear", "stop", "off", "reset", "none", "cancel"}, strings.ToLower(words))
}

// Running reports whether the goal is set and not paused.
func (g Goal) Running() bool { return g.running }

// Resume follows each message from the user.
func (g *Goal) Resume() { g.running, g.turns, g.idle = g.Condition != "", 0, 0 }

// Pause keeps the goal set.
func (g *Goal) Pause() { g.running = false }

// Missed ends a goal turn whose check found it not met. It pauses the goal and says
// why if no further turn may follow. A maxTurns of zero is no limit.
func (g *Goal) Missed(reason string, calledTools bool, maxTurns int) (pause string) {
	g.Checks, g.Reason, g.turns, g.idle = g.Checks+1, reason, g.turns+1, g.idle+1
	if calledTools {
		g.idle = 0
	}
	switch {
	case g.idle >= maxIdle:
		pause = fmt.Sprintf("%d turns in a row called no tool", maxIdle)
	case maxTurns > 0 && g.turns >= maxTurns:
		pause = fmt.Sprintf("it has reached goal_max_turns (%d)", maxTurns)
	}
	g.running = g.running && pause == ""
	return pause
}
