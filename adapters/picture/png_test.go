package picture_test

import (
	"bytes"
	"image/png"
	"slices"
	"testing"

	"mirror/adapters/picture"
)

func TestADamagedNoteDoesNotSpoilAPNG(t *testing.T) {
	var whole bytes.Buffer
	if err := png.Encode(&whole, marked()); err != nil {
		t.Fatal(err)
	}
	const afterHeader = 33
	damaged := slices.Insert(slices.Clone(whole.Bytes()), afterHeader, []byte("\x00\x00\x00\x01tEXta\x00\x00\x00\x00")...)
	if fitted, err := picture.New().Fit(damaged, 100); err != nil || !bytes.Equal(fitted.Data, whole.Bytes()) {
		t.Fatalf("got %d bytes, %v", len(fitted.Data), err)
	}
}
