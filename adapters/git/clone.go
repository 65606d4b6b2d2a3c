package git

import (
	"context"
	"errors"
	"fmt"
)

// Clone implements ports.Git.
func (p *Program) Clone(ctx context.Context, url, path string) error {
	limited, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	_, err := p.in(limited, "/").run("clone", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url, path)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("no answer within %s", fetchLimit)
	}
	return err
}
