package display

import (
	"cmp"
	"context"
	"strings"

	"mirror/domain/setting"
	"mirror/ports"
)

func (d *display) diagnose(_ context.Context, w ports.Workspace) []ports.Finding {
	term := d.env.Get("TERM")
	finding := ports.Finding{Topic: "Terminal", Text: strings.TrimSpace("TERM=" + term + " " + d.env.Get("TERM_PROGRAM"))}
	if d.noColor(w.Settings()) {
		finding.Text += ", without colour"
	}
	locale := cmp.Or(d.env.Get("LC_ALL"), d.env.Get("LC_CTYPE"), d.env.Get("LANG"))
	switch unicode := strings.Contains(strings.ToLower(locale), "utf"); {
	case term == "" || term == "dumb":
		finding.Level, finding.Text = ports.Warning, finding.Text+" cannot show the TUI"
		finding.Fix = "Set TERM to your terminal's type, such as xterm-256color, or use mirror run"
	case !unicode && !setting.Get[bool](w.Settings(), asciiField):
		finding.Level, finding.Text = ports.Warning, finding.Text+", and the locale is not UTF-8"
		finding.Fix = `If symbols look wrong, set LANG=C.UTF-8, or "ascii": true in the settings`
	}
	return []ports.Finding{finding}
}
