package keymap

import "fmt"

// The types of action that take a number, and how such an action is named.
const (
	cycleType  Action = "CycleWorktreeRequested"
	selectType Action = "SelectWorktreeRequested"
	cycleName         = string(cycleType) + ", offset %d"
	selectName        = string(selectType) + ", index %d"
)

func cycleWorkspace(offset int, keys ...Sequence) Binding {
	summary := "Go to the next workspace"
	if offset < 0 {
		summary = "Go to the previous workspace"
	}
	return Binding{Action(fmt.Sprintf(cycleName, offset)), summary, keys}
}

func selectWorkspace(index int, keys ...Sequence) Binding {
	return Binding{Action(fmt.Sprintf(selectName, index)), "Go to a workspace by its number", keys}
}

func workspaceKeys() Keymap {
	keys := Keymap{
		{OpenWorkspaces, "Search the workspaces", nil},
		cycleWorkspace(1, Sequence{"tab"}), cycleWorkspace(-1, Sequence{"shift+tab"}),
	}
	for index := range 9 {
		keys = append(keys, selectWorkspace(index, Sequence{fmt.Sprintf("ctrl+%d", index+1)}))
	}
	return keys
}

// Workspace returns the index of the workspace that an action leads to from the
// current one of count, if it is such an action and there is such a workspace.
func (a Action) Workspace(current, count int) (index int, found bool) {
	if _, err := fmt.Sscanf(string(a), cycleName, &index); err == nil && count > 0 {
		return (current + index%count + count) % count, true
	}
	_, err := fmt.Sscanf(string(a), selectName, &index)
	return index, err == nil && index < count
}
