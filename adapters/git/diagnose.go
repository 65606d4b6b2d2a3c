package git

import (
	"context"
	"fmt"
	"os"
	"slices"

	"mirror/ports"
)

// Diagnose checks git's version.
func (p *Program) Diagnose(ctx context.Context) ports.Finding {
	line, err := p.in(ctx, os.TempDir()).line("version")
	finding := ports.Finding{Topic: "Git", Text: line}
	var major, minor int
	_, _ = fmt.Sscanf(line, "git version %d.%d", &major, &minor)
	if err != nil {
		finding.Level, finding.Text = ports.Warning, err.Error()
	} else if slices.Compare([]int{major, minor}, []int{2, 38}) < 0 {
		finding.Level, finding.Fix = ports.Warning, "Install Git 2.38 or later, which workspaces need"
	}
	return finding
}
