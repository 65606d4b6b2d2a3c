package dialog

import (
	"fmt"
	"slices"

	"mirror/adapters/tui/theme"
)

// pager scrolls text that is taller than its place.
type pager struct {
	// draw lays the text out. It runs once for each width and theme.
	draw func(Space) []string
	// keepEnd keeps the last rows in sight wherever the rest is scrolled to.
	keepEnd bool

	rows  []string
	width int
	theme theme.Theme
	top   int
	// page is the number of rows that scroll, or zero if all fit.
	page int
}

func prosePager(text string) pager {
	return pager{draw: func(space Space) []string { return prose(text, space.Width) }}
}

// press reports whether the key scrolled.
func (p *pager) press(key string) bool {
	step, scrolls := map[string]int{"up": -1, "down": 1, "pgup": -p.page, "pgdown": p.page}[key]
	p.top += step
	return scrolls && p.page > 0
}

func (p *pager) view(space Space, height int) []string {
	if p.width != space.Width || p.theme != space.Theme {
		p.rows, p.width, p.theme = p.draw(space), space.Width, space.Theme
	}
	if height = max(height, 0); len(p.rows) <= height {
		p.top, p.page = 0, 0
		return p.rows
	}
	if height == 0 {
		return nil
	}
	body, end, style := p.rows, []string(nil), space.Theme.Muted
	if p.keepEnd {
		cut := len(body) - max(min(height-1, 1), height/3)
		body, end, style = body[:cut], body[cut:], space.Theme.Warning
	}
	p.page = height - 1 - len(end)
	p.top = max(0, min(p.top, len(body)-p.page))
	note := fmt.Sprintf("%d more lines", len(body)-p.top-p.page)
	if p.top > 0 {
		note = fmt.Sprintf("%d lines above, %d more", p.top, len(body)-p.top-p.page)
	}
	note = style.Render(space.Theme.Ellipsis + " " + note + " (PgUp, PgDn)")
	return slices.Concat(body[p.top:p.top+p.page], []string{note}, end)
}
