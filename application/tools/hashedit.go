package tools

import (
	"fmt"
	"io/fs"
	"strings"

	"mirror/application/capture"
	"mirror/domain/edit"
	"mirror/ports"
)

// maxEchoed bounds the fresh anchors that an edit reports.
const maxEchoed = 4_000

func (k *Kit) hashEdit() ports.Tool {
	return definition{name: "hash_edit", rare: true, prepare: k.prepareHashEdit, parameters: parameters{
		filePath(),
		{name: "start", required: true, Type: stringType, Help: "Anchor of the first line"},
		{name: "end", Type: stringType, Help: "Anchor of the last line; default start"},
		{name: "text", required: true, Type: stringType, Help: "Whole lines, without anchors; empty deletes"},
		{name: "placement", Type: stringType, Choices: []string{string(edit.Replace), string(edit.Before), string(edit.After)}, Help: "Default replace"},
	}}.tool()
}

func (k *Kit) prepareHashEdit(w ports.Workspace, args arguments) (ports.Plan, error) {
	t := k.target(w, args.text("file_path"))
	splice := edit.Splice{Start: args.text("start"), End: args.text("end"), Placement: edit.Placement(args.text("placement")), Text: args.text("text")}
	plan, err := k.change(w, t, func(file original) (string, string, error) {
		if !file.exists {
			return "", "", t.explain(fs.ErrNotExist)
		}
		lines, first, end, err := edit.SplitLines(edit.Visible(file.content)).Splice(splice, file.known)
		if err != nil {
			return "", "", err
		}
		next, err := editor().Rewrite(file.content, strings.Join(lines, ""))
		return next, fmt.Sprintf("Edited %s. There it now reads:\n%s", t.shown, capture.Ends(lines.Anchored(first-1, end+1), maxEchoed)), err
	})
	plan.Action.Like = "edit"
	return plan, err
}
