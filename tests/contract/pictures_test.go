package contract_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"strings"
	"testing"

	"mirror/adapters/fake"
	"mirror/adapters/picture"
	"mirror/ports"
)

func eachPictures(t *testing.T, test func(*testing.T, ports.Pictures)) {
	t.Run("scaler", func(t *testing.T) { test(t, picture.New()) })
	t.Run("fake", func(t *testing.T) { test(t, fake.NewPictures()) })
}

func TestPicturesLeaveAnImageThatFitsAlone(t *testing.T) {
	eachPictures(t, func(t *testing.T, pictures ports.Pictures) {
		data := fake.PNG(40, 20)
		if got, err := pictures.Fit(data, 40); err != nil || got.MediaType != "image/png" || !bytes.Equal(got.Data, data) || got.Edge != 40 {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestPicturesShrinkInProportion(t *testing.T) {
	eachPictures(t, func(t *testing.T, pictures ports.Pictures) {
		for from, want := range map[image.Point]image.Point{{400, 200}: {100, 50}, {1, 1000}: {1, 100}} {
			fitted, err := pictures.Fit(fake.PNG(from.X, from.Y), 100)
			size, format, _ := image.DecodeConfig(bytes.NewReader(fitted.Data))
			if err != nil || image.Pt(size.Width, size.Height) != want || fitted.MediaType != "image/"+format || fitted.Edge != 100 {
				t.Errorf("%v: got %dx%d as %s, %v", from, size.Width, size.Height, fitted.MediaType, err)
			}
		}
	})
}

func TestPicturesRefuseWhatNoProviderWouldTake(t *testing.T) {
	eachPictures(t, func(t *testing.T, pictures ports.Pictures) {
		if _, err := pictures.Fit([]byte("plain text"), 100); !errors.Is(err, ports.ErrNotPicture) {
			t.Errorf("text: %v", err)
		}
		if _, err := pictures.Fit(fake.PNG(40, 40)[:50], 100); err == nil {
			t.Error("a cut image was accepted")
		}
		vast := fake.PNG(1, 1)
		binary.BigEndian.PutUint64(vast[16:], 50_000<<32|50_000)
		binary.BigEndian.PutUint32(vast[29:], crc32.ChecksumIEEE(vast[12:29]))
		if _, err := pictures.Fit(vast, 100); err == nil || !strings.Contains(err.Error(), "pixels") {
			t.Errorf("a vast image: %v", err)
		}
	})
}
