package tools

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/unicode/norm"

	"mirror/domain/approval"
	"mirror/domain/conversation"
	"mirror/domain/edit"
	"mirror/ports"
)

// maxStoredDiff bounds the diff that is kept with a result. An approval shows all of it.
const maxStoredDiff = 256 << 10

// original is a file before a change.
type original struct {
	content string
	exists  bool
	// seen is set if the model has read the file, and known if it has not changed since.
	seen, known bool
}

// revise returns a file's next content, and what to tell the model once it is written.
type revise func(original) (content, report string, err error)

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

// change previews a revision, and writes it only over the content that it was made from.
func (k *Kit) change(w ports.Workspace, t target, revise revise) (ports.Plan, error) {
	var file original
	var next, report string
	var err error
	if file.content, file.exists, err = k.load(t); err == nil {
		last, _ := w.History().LastSeen(t.path)
		file.seen, file.known = last != "", file.content == "" || last == hash(file.content)
		next, report, err = revise(file)
	}
	preview := ports.Preview{Subject: t.shown}
	if err != nil && w.Policy().Decide(approval.Call{Tool: "read", Action: t.action(approval.Read)}).Verdict == approval.Allow {
		return ports.Plan{}, err
	}
	if err == nil {
		preview.Diff = diff(t.shown, file, next)
	}
	return k.plan(t, approval.Write, preview, func(context.Context) (ports.Output, error) {
		if err != nil {
			return ports.Output{}, err // it tells something of the file, so it waited for approval
		}
		if now, exists, err := k.load(t); err != nil || exists != file.exists || now != file.content {
			return ports.Output{}, cmp.Or(err, fmt.Errorf("%s changed while this call waited, so nothing was written: read it again", t.shown))
		}
		if err := k.Files.Exact().Write(t.path, []byte(next), 0o666); err != nil {
			return ports.Output{}, fmt.Errorf("nothing was written: %w", t.explain(err))
		}
		// An edit to a file that the model does not know leaves the rest of it unknown.
		stamp := conversation.FileStamp{Path: t.path, Changed: true}
		if file.known {
			stamp.Hash = hash(next)
		}
		return ports.Output{Text: report, Diff: shortDiff(preview.Diff), Files: []conversation.FileStamp{stamp}}, nil
	}), nil
}

func diff(name string, file original, next string) string {
	from := name
	if !file.exists {
		from = "/dev/null"
	}
	return udiff.Unified(from, name, file.content, next)
}

func shortDiff(diff string) string {
	if len(diff) <= maxStoredDiff {
		return diff
	}
	return diff[:strings.LastIndexByte(diff[:maxStoredDiff], '\n')+1] + "\\ The rest of this diff is not kept\n"
}
