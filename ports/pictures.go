package ports

import "mirror/domain/conversation"

// Pictures prepares images for models.
type Pictures interface {
	// Fit returns a PNG, JPEG, GIF, WebP, BMP or TIFF image as a PNG or JPEG whose
	// longer side is at most maxEdge pixels and which providers accept for size.
	// One that already fits comes back byte for byte.
	Fit(data []byte, maxEdge int) (conversation.Image, error)
}
