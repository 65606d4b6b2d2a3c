package tools

import (
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/text/unicode/norm"

	"mirror/domain/edit"
	"mirror/ports"
)

func editor() edit.Editor { return edit.Editor{Decompose: norm.NFKD.String} }

func (k *Kit) write() ports.Tool {
	return definition{name: "write", prepare: k.prepareWrite, parameters: parameters{
		filePath(),
		{name: "content", required: true, Type: stringType},
	}}.tool()
}

func (k *Kit) prepareWrite(w ports.Workspace, args arguments) (ports.Plan, error) {
	name, content := args.text("file_path"), args.text("content")
	if name == "" || strings.HasSuffix(name, "/") {
		return ports.Plan{}, fmt.Errorf("file_path %q does not name a file", name)
	}
	t := k.target(w, name)
	return k.change(w, t, func(file original) (string, string, error) {
		switch {
		case !file.exists:
			return content, "Created " + t.shown + ".", nil
		case !file.seen && !file.known:
			return "", "", fmt.Errorf("%s exists and you have not read it: read it first, or change part of it with edit", t.shown)
		case !file.known:
			return "", "", fmt.Errorf("%s has changed since you read it: read it again, and keep those changes", t.shown)
		}
		next, err := editor().Rewrite(file.content, content)
		if strings.Contains(next, "\r\n") && !strings.Contains(content, "\r\n") {
			return next, "Wrote " + t.shown + ", keeping its CRLF line endings.", err
		}
		return next, "Wrote " + t.shown + ".", err
	})
}

func (k *Kit) edit() ports.Tool {
	return definition{name: "edit", prepare: k.prepareEdit, parameters: parameters{
		filePath(),
		{name: "old_string", required: true, Type: stringType},
		{name: "new_string", required: true, Type: stringType},
		{name: "replace_all", Type: booleanType},
	}}.tool()
}

func (k *Kit) prepareEdit(w ports.Workspace, args arguments) (ports.Plan, error) {
	t := k.target(w, args.text("file_path"))
	change := edit.Change{Old: args.text("old_string"), New: args.text("new_string"), All: args.flag("replace_all")}
	return k.change(w, t, func(file original) (string, string, error) {
		if !file.exists {
			return "", "", fmt.Errorf("%w, or create it with write", t.explain(fs.ErrNotExist))
		}
		next, count, err := editor().Apply(file.content, change)
		report := "Edited " + t.shown + "."
		if count > 1 {
			report = fmt.Sprintf("Edited %s in %d places.", t.shown, count)
		}
		if file.seen && !file.known {
			report += " It has other changes since you read it."
		}
		return next, report, err
	})
}
