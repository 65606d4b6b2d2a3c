//go:build !unix

package terminal

import "context"

// watchSize does nothing where there is no signal for a change of size.
func (*Terminal) watchSize(context.Context) {}

// waiting leaves what has been typed so far to the keyboard.
func (*Terminal) waiting() []byte { return nil }

// standBy does nothing where there is no shell to restore the terminal.
func (*Terminal) standBy(context.Context) {}
