package ports

import (
	"context"
	"errors"
)

// Desktop is the user's clipboard and browser. A missing helper program is an
// error that names it and how to get it.
type Desktop interface {
	// Open shows an http or https URL in the browser, and does not wait for it.
	Open(ctx context.Context, url string) error
	Copy(ctx context.Context, text string) error
	// Paste returns nothing for an empty clipboard. It fails with ErrClippingTooLarge.
	Paste(ctx context.Context) (Clipping, error)
}

// Clipping is the content of the clipboard. At most one field is set.
type Clipping struct {
	Image []byte
	Files []string
	Text  string
}

// MaxClipping is the most bytes that one paste may bring.
const MaxClipping = 32 << 20

// ErrClippingTooLarge reports a clipboard that holds more than MaxClipping.
var ErrClippingTooLarge = errors.New("the clipboard holds more than 32 MB; copy something smaller")
