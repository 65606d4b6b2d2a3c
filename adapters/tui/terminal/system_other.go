//go:build !unix

package terminal

import "context"

// watchSignals does nothing where there is no signal for a change of size.
func (*Terminal) watchSignals(context.Context) {}

// waiting leaves what has been typed so far to the keyboard.
func (*Terminal) waiting() []byte { return nil }
