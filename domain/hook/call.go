package hook

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"

	"mirror/domain/approval"
	"mirror/domain/conversation"
)

// Call is a tool call as hooks know it.
type Call struct {
	Name  string
	Input map[string]any
}

// millisecondsPerSecond converts the timeout of a command, which hooks have in milliseconds.
const millisecondsPerSecond = 1000

// Translate gives a call Claude Code's name and units.
func Translate(call conversation.Call) Call {
	names := map[string]string{
		"bash": "Bash", "read": "Read", "view_image": "Read", "write": "Write", "edit": "Edit", "grep": "Grep", "ast_grep": "Grep", "glob": "Glob", "ls": "LS",
		"web_browse": "WebFetch", "web_search": "WebSearch", "skill": "Skill", "subagent": "Task",
	}
	translated := Call{Name: cmp.Or(names[call.Name], call.Name), Input: fields(call)}
	if seconds, given := translated.Input["timeout"].(float64); given && call.Name == "bash" {
		translated.Input["timeout"] = seconds * millisecondsPerSecond
	}
	return translated
}

// Planned translates a call whose action is known. Any tool that changes files counts
// as Edit, and any that runs a command as Bash, so that none is a way around their guards.
func Planned(call conversation.Call, action approval.Action) Call {
	translated := Translate(call)
	edits := action.Effect == approval.Write && len(action.Paths) > 0
	if _, named := translated.Input["file_path"]; edits || named && len(action.Paths) > 0 {
		translated.Input["file_path"] = action.Paths[0]
	}
	switch {
	case action.Command != "":
		translated.Name, translated.Input["command"] = "Bash", action.Command
	case edits && translated.Name != "Write":
		translated.Name = "Edit"
	}
	return translated
}

// Rewrite returns a call's arguments with the changes that a hook asked for.
func Rewrite(call conversation.Call, changes map[string]any) string {
	input := fields(call)
	maps.Copy(input, changes)
	if call.Name == "bash" {
		delete(input, "description")
		if milliseconds, given := changes["timeout"].(float64); given {
			input["timeout"] = math.Ceil(milliseconds / millisecondsPerSecond)
		}
	}
	data, _ := json.Marshal(input) // it all came from JSON
	return string(data)
}

func fields(call conversation.Call) map[string]any {
	var input map[string]any
	if json.Unmarshal([]byte(call.Arguments), &input) != nil || input == nil {
		return map[string]any{}
	}
	return input
}

// Transcript returns messages as the JSON lines that hooks read.
func Transcript(messages []*conversation.Message) (lines []byte) {
	type object = map[string]any
	for _, m := range messages {
		role, content := m.Role, []object{}
		if m.Result != nil {
			role = conversation.User
			content = append(content, object{"type": "tool_result", "tool_use_id": m.Result.CallID, "content": m.Text, "is_error": m.Result.Outcome != conversation.Succeeded})
		} else if text := cmp.Or(m.Text, m.Context); text != "" {
			content = append(content, object{"type": "text", "text": text})
		}
		for _, call := range m.Calls {
			translated := Translate(call)
			content = append(content, object{"type": "tool_use", "id": call.ID, "name": translated.Name, "input": translated.Input})
		}
		line, _ := json.Marshal(object{"type": role, "message": object{"role": role, "content": content}})
		lines = append(append(lines, line...), '\n')
	}
	return lines
}
