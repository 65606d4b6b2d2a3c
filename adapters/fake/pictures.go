package fake

import (
	"bytes"
	"errors"
	"image"
	"image/png"

	"mirror/domain/conversation"
	"mirror/ports"
)

// Pictures knows only PNG, and shrinks an image to a blank one of the right size.
type Pictures struct{}

// NewPictures returns a Pictures.
func NewPictures() *Pictures { return &Pictures{} }

// PNG returns a blank image.
func PNG(width, height int) []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height)))
	return encoded.Bytes()
}

// Fit implements ports.Pictures.
func (*Pictures) Fit(data []byte, maxEdge int) (conversation.Image, error) {
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return conversation.Image{}, ports.ErrNotPicture
	}
	if size.Width*size.Height > 64_000_000 {
		return conversation.Image{}, errors.New("the image has too many pixels")
	}
	if _, err := png.Decode(bytes.NewReader(data)); err != nil {
		return conversation.Image{}, err
	}
	if longer := max(size.Width, size.Height); longer > maxEdge {
		data = PNG(max(size.Width*maxEdge/longer, 1), max(size.Height*maxEdge/longer, 1))
	}
	return conversation.Image{MediaType: "image/png", Data: data, Edge: min(max(size.Width, size.Height), maxEdge)}, nil
}
