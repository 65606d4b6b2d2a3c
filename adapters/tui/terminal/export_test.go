//go:build unix

package terminal

// StartRescuer does at once what Run does after a moment.
func (t *Terminal) StartRescuer() { t.startRescuer() }
