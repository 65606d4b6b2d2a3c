package connections

import (
	"context"
	"fmt"
	"strings"

	"mirror/domain/plaintext"
	"mirror/ports"
)

// prompt is a command that has the server compose a prompt, and sends that.
func (s *server) prompt(name string, prompt ports.MCPPrompt) ports.Command {
	info := ports.CommandInfo{Name: name, Group: "Tools", Summary: fmt.Sprintf("%.100s", plaintext.Line(prompt.Description))}
	for _, argument := range prompt.Arguments {
		form := " [%s]"
		if argument.Required {
			form = " <%s>"
		}
		info.Usage = strings.TrimSpace(info.Usage + fmt.Sprintf(form, plaintext.Line(argument.Name)))
	}
	return ports.Command{CommandInfo: info, Run: func(ctx context.Context, w ports.Workspace, args string) error {
		arguments := map[string]string{}
		for i, argument := range prompt.Arguments {
			var value string
			if value, args = nextArgument(args, i == len(prompt.Arguments)-1); value == "" && argument.Required {
				answer, err := w.Ask(ctx, ports.Question{Kind: ports.Text, Title: argument.Name, Detail: argument.Description, Hint: "Use /" + name + " " + info.Usage})
				if err != nil {
					return err
				}
				value = answer.Value
			}
			if value != "" {
				arguments[argument.Name] = value
			}
		}
		w.SetActivity(ports.Activity{Text: "Asking " + s.Name})
		result, err := s.use(ctx, func(session ports.MCPSession) (ports.MCPResult, error) {
			return session.Prompt(ctx, prompt.Name, arguments)
		})
		if err != nil {
			return err
		}
		text, images := s.hub.fit(result)
		if strings.TrimSpace(text) == "" && len(images) == 0 {
			return fmt.Errorf("the MCP server %s gave an empty prompt", s.Name)
		}
		w.Send(ports.Submit{Text: s.hub.Tools.Spill(text), Images: images, Literal: true})
		return nil
	}}
}

// nextArgument takes a word or a quoted phrase. The last argument takes all that is left.
func nextArgument(args string, last bool) (value, rest string) {
	args = strings.TrimSpace(args)
	if inside, quoted := strings.CutPrefix(args, `"`); quoted {
		if value, rest, closed := strings.Cut(inside, `"`); closed && (!last || rest == "") {
			return value, rest
		}
	}
	if at := strings.IndexAny(args, " \t\n"); at >= 0 && !last {
		return args[:at], args[at:]
	}
	return args, ""
}
