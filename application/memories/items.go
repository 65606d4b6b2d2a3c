package memories

import "strings"

// item is a bullet, with all that is indented under it, or a paragraph.
type item struct {
	// group and heading are the headings of level one and two that it stands under.
	group, heading string
	text           string
}

// items splits a Markdown list of notes.
func items(text string) []item {
	var found []item
	var current item
	open, fenced, margin := false, false, 0
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r", "\n"), "\n") {
		trimmed := strings.TrimSpace(line)
		depth := strings.Index(line, trimmed)
		marker, rest, _ := strings.Cut(strings.ReplaceAll(trimmed, "\t", " "), " ")
		nested := len(found) > 0 && (fenced || depth > margin+1)
		switch rest = strings.TrimSpace(rest); {
		case trimmed == "" || trimmed == "---":
			open = false
		case !nested && strings.Trim(marker, "#") == "":
			switch open = false; marker {
			case "#":
				current = item{group: rest}
			case "##":
				current = item{group: current.group, heading: rest}
			}
			margin = len(text) // nothing after a heading belongs to the item before it
		case nested || open && !isBullet(marker):
			found[len(found)-1].text += "\n" + strings.TrimRight(line, " \t")
		default:
			if current.text = trimmed; isBullet(marker) {
				current.text = rest
			}
			found, open, margin = append(found, current), true, depth
		}
		if strings.HasPrefix(trimmed, "```") {
			fenced = !fenced
		}
	}
	return found
}

func isBullet(marker string) bool {
	unnumbered := strings.TrimLeft(marker, "0123456789")
	if unnumbered != marker {
		return unnumbered == "." || unnumbered == ")"
	}
	return marker == "-" || marker == "*" || marker == "+" || marker == "•"
}
