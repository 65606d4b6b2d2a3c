package ports

import "context"

// Desktop is the user's clipboard and browser. A missing helper program is an
// error that names it and how to get it.
type Desktop interface {
	// Open shows a URL in the browser, and does not wait for it.
	Open(ctx context.Context, url string) error
	Copy(ctx context.Context, text string) error
	Paste(ctx context.Context) (Clipping, error)
}

// Clipping is the content of the clipboard. At most one field is set.
type Clipping struct {
	Image []byte
	Files []string
	Text  string
}
