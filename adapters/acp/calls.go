package acp

import (
	"encoding/json"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"mirror/domain/conversation"
	"mirror/domain/plaintext"
)

// maxShown bounds the output of a call that the editor gets. The model gets all of it.
const maxShown = 4 << 10

type location struct {
	Path string `json:"path"`
}

// toolContent is a block of text, or one changed part of a file.
type toolContent struct {
	Type    string  `json:"type"`
	Content *block  `json:"content,omitempty"`
	Path    string  `json:"path,omitempty"`
	Old     *string `json:"oldText,omitempty"`
	New     *string `json:"newText,omitempty"`
}

func textContent(text string) toolContent {
	return toolContent{Type: "content", Content: &block{Type: "text", Text: text}}
}

func title(name, subject string) string { return plaintext.Line(name + " " + subject) }

func toolKind(name string) sdk.ToolKind {
	switch name {
	case "read", "ls", "view_image":
		return sdk.ToolKindRead
	case "edit", "write", "hash_edit":
		return sdk.ToolKindEdit
	case "grep", "glob", "web_search":
		return sdk.ToolKindSearch
	case "bash":
		return sdk.ToolKindExecute
	case "web_browse":
		return sdk.ToolKindFetch
	}
	return sdk.ToolKindOther
}

func (s *session) announceCall(call conversation.Call) update {
	u := update{Kind: "tool_call", CallID: call.ID, Title: title(call.Name, ""), ToolKind: toolKind(call.Name), Status: "pending"}
	var arguments struct {
		Path string `json:"file_path"`
	}
	if json.Unmarshal([]byte(call.Arguments), &arguments) == nil {
		u.Input = json.RawMessage(call.Arguments)
	}
	if arguments.Path != "" {
		u.Locations = []location{{s.absolute(arguments.Path)}}
	}
	return u
}

func (s *session) result(m *conversation.Message) update {
	u := update{Kind: "tool_call_update", CallID: m.Result.CallID, Title: title(m.Result.Name, m.Result.Subject), Status: "completed"}
	if m.Result.Outcome != conversation.Succeeded {
		u.Status = "failed"
	}
	content := s.diffs(m.Result.Diff)
	if text := m.Text; len(content) == 0 && text != "" {
		if len(text) > maxShown {
			text = strings.ToValidUTF8(text[:maxShown/2]+"\n...\n"+text[len(text)-maxShown/2:], "")
		}
		content = append(content, textContent(plaintext.Fenced("", text)))
	}
	if len(content) > 0 {
		u.Content = content
	}
	return u
}

func (s *session) absolute(path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(s.server.launch.Paths.Home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dir, path)
}

// diffs turns each hunk of a unified diff into the text before and after it.
func (s *session) diffs(unified string) (content []toolContent) {
	var path string
	var created, open bool
	var before, after []string
	closeHunk := func() {
		if open {
			hunk := toolContent{Type: "diff", Path: s.absolute(path), New: new(strings.Join(after, ""))}
			if !created {
				hunk.Old = new(strings.Join(before, ""))
			}
			content = append(content, hunk)
		}
		open, before, after = false, nil, nil
	}
	lines := strings.SplitAfter(unified, "\n")
	for i := 0; i < len(lines); i++ {
		line, rest := lines[i], append(lines[i+1:min(i+3, len(lines)):min(i+3, len(lines))], "", "")
		if strings.HasPrefix(rest[0], `\ No newline`) {
			line = strings.TrimSuffix(line, "\n")
		}
		switch {
		case strings.HasPrefix(line, "--- ") && strings.HasPrefix(rest[0], "+++ ") && strings.HasPrefix(rest[1], "@@"):
			closeHunk()
			path, created = strings.TrimSuffix(rest[0][4:], "\n"), line == "--- /dev/null\n"
			i++
		case strings.HasPrefix(line, "@@"):
			closeHunk()
			open = true
		case strings.HasPrefix(line, " "):
			before, after = append(before, line[1:]), append(after, line[1:])
		case strings.HasPrefix(line, "-"):
			before = append(before, line[1:])
		case strings.HasPrefix(line, "+"):
			after = append(after, line[1:])
		}
	}
	closeHunk()
	return content
}

// verbatim keeps the layout of text that has one, in an editor that reads Markdown.
func verbatim(text string) string {
	if !strings.ContainsAny(text, "\n*_`<[") {
		return text
	}
	return plaintext.Fenced("", text)
}
