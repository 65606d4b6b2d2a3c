package reviewer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mirror/domain/review"
	"mirror/domain/worktree"
	"mirror/ports"
)

const (
	nextFileKey     = "right"
	previousFileKey = "left"
	resolveKey      = "r"
	deleteKey       = "d"
)

// lines shows the file at an index, with its comments. The user may move the index.
func (v *visit) lines(files []worktree.FileDiff, at *int) (*screen, error) {
	diff := files[*at]
	file, err := v.read(v.w, diff.Path)
	if err != nil {
		return nil, err
	}
	lines := review.Lines(diff.Hunks)
	question := ports.Question{
		Kind: ports.Review, Title: worktree.Display(diff.Path), Preview: ports.Preview{Subject: diff.Path, Diff: diff.Hunks},
		Detail: fmt.Sprintf("file %d of %d, %s", *at+1, len(files), summary(diff, v.notes)),
		Keys: []ports.KeyHint{
			{Key: resolveKey, Label: "resolve"}, {Key: deleteKey, Label: "delete"},
			{Key: previousFileKey, Label: "previous file"}, {Key: nextFileKey, Label: "next file"},
		},
	}
	for _, comment := range v.notes.Comments {
		if comment.Path == diff.Path {
			question.Choices = append(question.Choices, present(comment, file, lines))
		}
	}
	return &screen{question, func(answer ports.Answer) (*screen, error) {
		var err error
		switch id, _ := strconv.Atoi(answer.Value); answer.Key {
		case nextFileKey:
			*at = (*at + 1) % len(files)
		case previousFileKey:
			*at = (*at + len(files) - 1) % len(files)
		case resolveKey:
			err = v.edit(id, func(comment *review.Comment) { comment.Resolved = !comment.Resolved })
		case deleteKey:
			err = v.save(func(n *notes) {
				n.Comments = slices.DeleteFunc(n.Comments, func(c review.Comment) bool { return c.ID == id })
			})
		default:
			if i := slices.IndexFunc(lines, func(line review.Line) bool { return line.Place() == answer.Value }); i >= 0 {
				err = v.add(diff.Path, lines[i], file)
			} else {
				err = v.reword(id)
			}
		}
		if err != nil && !errors.Is(err, ports.ErrDismissed) {
			return nil, err
		}
		return v.lines(files, at)
	}}, nil
}

func present(comment review.Comment, file review.File, lines []review.Line) ports.Choice {
	comment, stale := comment.Follow(file)
	choice := ports.Choice{Value: strconv.Itoa(comment.ID), Label: comment.Text, Checked: comment.Resolved}
	var states []string
	if comment.Resolved {
		states = append(states, "resolved")
	}
	if stale {
		states = append(states, "stale")
	} else {
		choice.Group = comment.PlaceIn(lines)
	}
	if choice.Group == "" {
		states = append(states, fmt.Sprintf("on line %d: %s", comment.Number, strings.TrimSpace(comment.Anchor)))
	}
	choice.Detail = strings.Join(states, ", ")
	return choice
}

func (v *visit) add(path string, line review.Line, file review.File) error {
	return v.write(path, line, "", func(text string) error {
		return v.save(func(n *notes) {
			n.LastID++
			n.Comments = append(n.Comments, review.NewComment(n.LastID, path, line, text, file))
		})
	})
}

func (v *visit) reword(id int) error {
	for _, comment := range v.notes.Comments {
		if comment.ID == id {
			return v.write(comment.Path, comment.Line, comment.Text, func(text string) error {
				return v.edit(id, func(comment *review.Comment) { comment.Text = text })
			})
		}
	}
	return nil
}

// write asks for a comment's text. One that cannot be stored goes to the composer.
func (v *visit) write(path string, line review.Line, text string, store func(string) error) error {
	answer, err := v.w.Ask(v.ctx, ports.Question{
		Kind: ports.Text, Title: fmt.Sprintf("Comment on %s, line %d", worktree.Display(path), line.Number), Detail: strings.TrimSpace(line.Anchor), Value: text,
	})
	if text = strings.TrimSpace(answer.Value); err != nil || text == "" {
		return err
	}
	if err = store(text); err != nil {
		v.w.Emit(ports.Draft{Text: text})
	}
	return err
}

func (v *visit) edit(id int, change func(*review.Comment)) error {
	return v.save(func(n *notes) {
		if i := slices.IndexFunc(n.Comments, func(c review.Comment) bool { return c.ID == id }); i >= 0 {
			change(&n.Comments[i])
		}
	})
}

func (v *visit) save(edit func(*notes)) (err error) {
	v.notes, err = v.change(v.ctx, v.w, edit)
	return err
}
