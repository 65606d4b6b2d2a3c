package picture_test

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"mirror/adapters/picture"
)

// marked is black but for its top left quarter.
func marked() image.Image {
	picture := image.NewGray(image.Rect(0, 0, 64, 32))
	draw.Draw(picture, image.Rect(0, 0, 32, 16), image.White, image.Point{}, draw.Src)
	return picture
}

type look struct {
	mediaType  string
	size, mark image.Point
}

func fit(t *testing.T, data []byte, maxEdge int) look {
	t.Helper()
	fitted, err := picture.New().Fit(data, maxEdge)
	if err != nil {
		t.Fatal(err)
	}
	decoded, _, err := image.Decode(bytes.NewReader(fitted.Data))
	if err != nil {
		t.Fatal(err)
	}
	got := look{fitted.MediaType, decoded.Bounds().Size(), image.Pt(-1, -1)}
	for _, corner := range []image.Point{{0, 0}, {1, 0}, {0, 1}, {1, 1}} {
		if red, _, _, _ := decoded.At(corner.X*(got.size.X-1), corner.Y*(got.size.Y-1)).RGBA(); red > 0x8000 {
			got.mark = corner
		}
	}
	return got
}

func TestOtherFormatsBecomePNG(t *testing.T) {
	for name, encode := range map[string]func(io.Writer, image.Image) error{
		"gif":  func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
		"tiff": func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) },
		"bmp":  bmp.Encode,
	} {
		var data bytes.Buffer
		if err := encode(&data, marked()); err != nil {
			t.Fatal(err)
		}
		if got, want := fit(t, data.Bytes(), 100), (look{"image/png", image.Pt(64, 32), image.Pt(0, 0)}); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestWebPBecomesPNG(t *testing.T) {
	const pixel = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
	if got, want := fit(t, []byte(pixel), 100), (look{"image/png", image.Pt(1, 1), image.Pt(-1, -1)}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAScaledPhotographStaysUpright(t *testing.T) {
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, marked(), nil); err != nil {
		t.Fatal(err)
	}
	for i, mark := range []image.Point{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}} {
		exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(rune(i+1)) + "\x00\x00\x00\x00\x00\x00"
		want := look{"image/jpeg", image.Pt(32, 16), mark}
		if i >= 4 {
			want.size = image.Pt(16, 32)
		}
		if got := fit(t, slices.Concat(photo.Bytes()[:2], []byte(exif), photo.Bytes()[2:]), 32); got != want {
			t.Errorf("orientation %d: got %v, want %v", i+1, got, want)
		}
	}
}

func TestAnImageWithTooManyBytesBecomesJPEG(t *testing.T) {
	noise := image.NewNRGBA(image.Rect(0, 0, 1050, 1050))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var data bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&data, noise); err != nil {
		t.Fatal(err)
	}
	fitted, err := picture.New().Fit(data.Bytes(), 2000)
	if err != nil || fitted.MediaType != "image/jpeg" || len(fitted.Data) > 3_750_000 {
		t.Errorf("got %d bytes as %s, %v", len(fitted.Data), fitted.MediaType, err)
	}
}
