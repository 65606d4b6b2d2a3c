package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"mirror/adapters/tui/rows"
	"mirror/domain/plaintext"
)

// filePattern matches a file name with an extension, and the place in it that may follow.
var filePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\pL\pN_./@+-]+\.[a-z][a-z0-9]{0,5})((?::|#L)[0-9][0-9:L-]*)?$`)
})

// rewriter prepares a tree for Glamour, which decodes entities after the
// sanitiser has run, even in code, and has no terminal links. Each leaf gets its
// final text, appended to the source in a form that Glamour's decoding gives back.
type rewriter struct {
	*Options
	source []byte
}

func (r *rewriter) rewrite(parent ast.Node) {
	var children []ast.Node
	var run strings.Builder // neighbouring text is one leaf, so that it is styled once
	endRun := func() {
		if run.Len() > 0 {
			children = append(children, r.leaf(strings.ReplaceAll(run.String(), `\`, `\\`)))
			run.Reset()
		}
	}
	_, flattened := parent.(*east.Strikethrough)
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		switch node := child.(type) {
		case *ast.Link:
			run.WriteString(r.link(r.plain(node), decode(node.Destination)))
		case *ast.Image:
			run.WriteString(r.link(r.plain(node), decode(node.Destination)))
		case *ast.AutoLink:
			address := string(node.URL(r.source))
			if node.AutoLinkType == ast.AutoLinkEmail {
				run.WriteString(address)
			} else {
				run.WriteString(rows.Link(r.Theme.Link.Render(r.plain(node)), address))
			}
		default:
			if !child.HasChildren() || flattened {
				run.WriteString(r.plain(child))
				continue
			}
			endRun()
			children = append(children, child)
			if _, isCode := child.(*ast.CodeSpan); isCode {
				code := r.leaf(r.path(r.plain(child)))
				child.RemoveChildren(child)
				child.AppendChild(child, code)
			} else {
				r.rewrite(child)
			}
		}
	}
	endRun()
	parent.RemoveChildren(parent)
	for _, child := range children {
		parent.AppendChild(parent, child)
	}
}

func (r *rewriter) leaf(final string) ast.Node {
	start := len(r.source)
	r.source = append(r.source, strings.ReplaceAll(final, "&", "&amp;")...)
	return ast.NewTextSegment(text.NewSegment(start, len(r.source)))
}

// plain returns the sanitised text of a node, without its markup.
func (r *rewriter) plain(node ast.Node) string {
	switch node := node.(type) {
	case *ast.AutoLink:
		return string(node.Label(r.source))
	case *ast.Text:
		value := node.Value(r.source)
		if node.IsRaw() {
			return string(value)
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			return decode(value) + "\n"
		}
		return decode(value)
	}
	var out strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		out.WriteString(r.plain(child))
	}
	return out.String()
}

// link shows the target too, since a label can lie and not every terminal has links.
func (r *rewriter) link(label, target string) string {
	shown := plaintext.Line(target)
	if label == "" {
		label = shown
	}
	styled := r.Theme.Link.Render(label)
	if file := filePattern().FindStringSubmatch(target); file != nil {
		styled = rows.FileLink(styled, r.Dir, file[1])
		if strings.Contains(label, strings.TrimPrefix(file[1], r.Dir+"/")) {
			return styled
		}
	} else {
		styled = rows.Link(styled, target)
	}
	if shown == label || shown == "" {
		return styled
	}
	return styled + r.Theme.Muted.Render(" ("+shown+")")
}

// path links code that names a file. A name alone could as well be a field, so it needs a folder or a line.
func (r *rewriter) path(code string) string {
	if !strings.ContainsAny(code, "/:") {
		return code
	}
	if file := filePattern().FindStringSubmatch(code); file != nil {
		return rows.FileLink(code, r.Dir, file[1])
	}
	return rows.Link(code, code)
}

// decode resolves backslash escapes and entities. An entity can spell a control character.
func decode(source []byte) string {
	return plaintext.Clean(string(util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(source)))))
}
