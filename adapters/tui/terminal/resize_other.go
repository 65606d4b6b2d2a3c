//go:build !unix

package terminal

import "context"

// onResize does nothing where there is no signal for a change of size.
func onResize(context.Context, func()) {}
