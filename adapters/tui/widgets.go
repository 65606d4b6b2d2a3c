package tui

import (
	"cmp"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/theme"
	"mirror/domain/plaintext"
	"mirror/ports"
)

const (
	// widgetMargin is the indent of a widget, and the last column, which stays free.
	widgetMargin = 3
	glancedBytes = 4096
)

// glance tells the core what its widgets may depend on, if it wants to know.
func (w *workspace) glance() {
	if !w.registry.Glances {
		return
	}
	now := ports.Glance{Columns: w.screen.widgetWidth(), View: w.screen.view, Draft: w.draft.Head(glancedBytes)}
	if now != w.glanced {
		w.glanced = now
		w.send(now)
	}
}

func (s *screen) widgetWidth() int { return max(1, s.size.Width-widgetMargin) }

// drawn returns the rows of each widget in a region, in order.
func (w *workspace) drawn(region ports.Region, height int) (drawn [][]string) {
	var widgets []ports.Widget
	for _, widget := range w.status.Widgets {
		if widget.Region == region && len(widget.Rows) > 0 {
			widgets = append(widgets, widget)
		}
	}
	slices.SortStableFunc(widgets, func(a, b ports.Widget) int { return cmp.Compare(a.Order, b.Order) })
	for _, widget := range widgets {
		var lines []string
		for _, spans := range widget.Rows[:min(len(widget.Rows), height)] {
			lines = append(lines, w.screen.spans(spans))
		}
		drawn = append(drawn, lines)
	}
	return drawn
}

// widgets stacks those of a region, and marks where they are cut off.
func (w *workspace) widgets(region ports.Region, height int) []string {
	if height <= 0 {
		return nil
	}
	lines := slices.Concat(w.drawn(region, height+1)...)
	if len(lines) > height {
		more := " " + w.screen.theme.Ellipsis
		lines = lines[:height]
		lines[height-1] = ansi.Truncate(lines[height-1], w.screen.widgetWidth()-rows.Width(more), "") + more
	}
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	return lines
}

// statusBar is the summary with widgets after it and at the right edge. Their further rows follow.
func (w *workspace) statusBar(height int) []string {
	s := w.screen
	left, right := w.drawn(ports.StatusLeft, height), w.drawn(ports.StatusRight, height)
	if len(left)+len(right) == 0 {
		return []string{w.summary(0)}
	}
	dot, room := s.theme.Muted.Render(s.dot()), s.size.Width-1
	var bar []string
	for row := range height {
		start, end := across(left, row, dot), ansi.Truncate(across(right, row, dot), room/2, s.theme.Ellipsis)
		switch {
		case row == 0 && start != "":
			start = w.summary(min(room/2, rows.Width(dot+start+" "+end))) + dot + start
		case row == 0:
			start = w.summary(rows.Width(end) + 1)
		case start+end == "":
			return bar
		default:
			start = "  " + start
		}
		start = ansi.Truncate(start, room-rows.Width(end)-1, s.theme.Ellipsis)
		if end != "" {
			start += strings.Repeat(" ", max(0, room-rows.Width(start+end))) + end
		}
		bar = append(bar, start)
	}
	return bar
}

// across joins one row of several widgets.
func across(widgets [][]string, row int, separator string) string {
	var cells []string
	for _, lines := range widgets {
		if row < len(lines) && lines[row] != "" {
			cells = append(cells, lines[row])
		}
	}
	return strings.Join(cells, separator)
}

// spans makes one safe row of styled text.
func (s *screen) spans(spans []ports.Span) string {
	var row strings.Builder
	for _, span := range spans {
		words := strings.ReplaceAll(strings.ReplaceAll(plaintext.Clean(span.Text), "\n", " "), "\t", " ")
		row.WriteString(s.style(span).Render(words))
	}
	return ansi.Truncate(row.String(), s.widgetWidth(), "")
}

func (s *screen) style(span ports.Span) theme.Style {
	th := s.theme
	style := map[string]theme.Style{"muted": th.Muted, "accent": th.Accent, "success": th.Success, "warning": th.Warning, "error": th.Error}[span.Role]
	for _, attribute := range []struct {
		on   bool
		code theme.Style
	}{{span.Bold, "1"}, {span.Italic, "3"}, {span.Underline, "4"}, {span.Reverse, "7"}, {span.Strike, "9"}} {
		if attribute.on {
			style = style.With(attribute.code)
		}
	}
	if s.appearance.NoColor {
		return style
	}
	return style.With(paint("38", span.Foreground)).With(paint("48", span.Background))
}

// paint returns the nearest colour of the palette, or no style for what is not a colour.
func paint(layer, colour string) theme.Style {
	index, err := strconv.ParseUint(colour, 10, 8)
	if hex, found := strings.CutPrefix(colour, "#"); found {
		var rgb uint64
		rgb, err = strconv.ParseUint(hex, 16, 24)
		index = uint64(ansi.Convert256(color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}))
	}
	if err != nil {
		return ""
	}
	return theme.Style(layer + ";5;" + strconv.FormatUint(index, 10))
}
