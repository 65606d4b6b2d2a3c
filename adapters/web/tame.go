package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
)

// maxNesting is how deep lists, quotes and tables go in the Markdown. Each level rewrites all below it.
const maxNesting = 10

// tame removes what would tell the model nothing, and flattens what would make
// the Markdown far larger than the page. It returns the number of links and images.
func tame(node *html.Node, nesting int) (links int) {
	switch name := dom.NodeName(node); name {
	case "a", "img":
		links++
	case "table", "blockquote", "ul", "ol":
		if nesting++; nesting > maxNesting || name == "table" && isSparse(node) {
			node.Data = "div"
		}
	}
	for _, child := range slices.Collect(node.ChildNodes()) {
		name := dom.NodeName(child)
		if name == "nav" || name == "svg" || name == "template" || name == "img" && strings.HasPrefix(dom.GetAttributeOr(child, "src", ""), "data:") {
			node.RemoveChild(child)
			continue
		}
		if name == "td" || name == "th" { // keeps cells apart where a table is not drawn as one
			child.AppendChild(&html.Node{Type: html.TextNode, Data: " "})
		}
		links += tame(child, nesting)
	}
	return links
}

// isSparse reports whether a table's spans or ragged rows make its grid mostly empty cells.
func isSparse(table *html.Node) bool {
	span := func(cell *html.Node, name string) int {
		size, _ := strconv.Atoi(dom.GetAttributeOr(cell, name, ""))
		return min(max(size, 1), 1<<15)
	}
	var rows, cells, width, widest, covered int
	for node := range table.Descendants() {
		switch dom.NodeName(node) {
		case "tr":
			rows, width = rows+1, 0
		case "td", "th":
			cells, width, covered = cells+1, width+span(node, "colspan"), covered+span(node, "colspan")*span(node, "rowspan")
			widest = max(widest, width)
		}
	}
	return max(covered, rows*widest) > 10*cells
}
