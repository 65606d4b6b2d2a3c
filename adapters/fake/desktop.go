package fake

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mirror/ports"
)

// Desktop is a clipboard and a browser in memory.
type Desktop struct {
	mu        sync.Mutex
	clipboard ports.Clipping
	opened    []string
	fault     error
}

// NewDesktop returns a desktop with an empty clipboard.
func NewDesktop() *Desktop { return &Desktop{} }

// Hold puts something on the clipboard, as another program would.
func (d *Desktop) Hold(clipping ports.Clipping) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.clipboard = clipping
}

// Fail makes every later call fail, as a missing helper does.
func (d *Desktop) Fail(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault = err
}

// Opened lists the addresses that the browser was sent to.
func (d *Desktop) Opened() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.opened)
}

// Open implements ports.Desktop.
func (d *Desktop) Open(_ context.Context, url string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if scheme, _, _ := strings.Cut(url, "://"); scheme != "http" && scheme != "https" {
		return fmt.Errorf("%q is not a web address", url)
	}
	if d.fault == nil {
		d.opened = append(d.opened, url)
	}
	return d.fault
}

// Copy implements ports.Desktop.
func (d *Desktop) Copy(_ context.Context, text string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.fault == nil {
		d.clipboard = ports.Clipping{Text: text}
	}
	return d.fault
}

// Paste implements ports.Desktop.
func (d *Desktop) Paste(context.Context) (ports.Clipping, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.fault != nil:
		return ports.Clipping{}, d.fault
	case len(d.clipboard.Image)+len(d.clipboard.Text) > ports.MaxClipping:
		return ports.Clipping{}, ports.ErrClippingTooLarge
	}
	return d.clipboard, nil
}
