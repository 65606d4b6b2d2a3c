package display

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"mirror/domain/conversation"
	"mirror/domain/plaintext"
	"mirror/ports"
)

const wholeReply = "all"

func (d *display) copy(ctx context.Context, w ports.Workspace, which string) error {
	reply := lastReply(w.History())
	if reply == "" {
		return errors.New("there is no reply to copy yet")
	}
	choices := append([]ports.Choice{{Value: wholeReply, Label: "The reply", Preview: reply}}, codeBlocks(reply)...)
	if which == "" && len(choices) > 1 {
		answer, err := w.Ask(ctx, ports.Question{Kind: ports.Select, Title: "Copy", Choices: choices})
		if err != nil {
			return err
		}
		which = answer.Value
	}
	at := slices.IndexFunc(choices, func(c ports.Choice) bool { return which == "" || strings.EqualFold(which, c.Value) })
	if at < 0 {
		return fmt.Errorf("the last reply has no code block %q; /copy by itself offers what it has", which)
	}
	content, what := choices[at].Preview, strings.ToLower(choices[at].Label)

	// A terminal never says whether it obeyed, so a local clipboard is also set directly.
	w.Emit(ports.Copy{Text: content})
	done := "Asked your terminal to copy " + what + "."
	if d.env.Get("SSH_CONNECTION") == "" && d.env.Get("SSH_TTY") == "" {
		if err := d.desktop.Copy(ctx, content); err != nil {
			done += " mirror could not do so itself: " + err.Error()
		} else {
			done = "Copied " + what + "."
		}
	}
	w.Emit(ports.Notice{Text: done})
	return nil
}

// lastReply is free of control sequences, as it may be pasted into a shell.
func lastReply(history conversation.History) string {
	for _, entry := range slices.Backward(history.Entries()) {
		if m := entry.Message; m != nil && m.Role == conversation.Assistant && strings.TrimSpace(m.Text) != "" {
			return plaintext.Clean(m.Text)
		}
	}
	return ""
}

// codeBlocks returns a choice for each block, with the code as its Preview.
func codeBlocks(markdown string) []ports.Choice {
	var blocks []ports.Choice
	source := []byte(markdown)
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && (node.Kind() == ast.KindFencedCodeBlock || node.Kind() == ast.KindCodeBlock) && node.Lines().Len() > 0 {
			code, number := string(node.Lines().Value(source)), strconv.Itoa(len(blocks)+1)
			first, _, _ := strings.Cut(strings.TrimSpace(code), "\n")
			blocks = append(blocks, ports.Choice{Value: number, Label: "Code block " + number, Detail: first, Preview: code})
		}
		return ast.WalkContinue, nil
	})
	return blocks
}
