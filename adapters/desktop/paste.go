package desktop

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"runtime"
	"slices"
	"strings"

	"mirror/ports"
)

const fileList = "text/uri-list"

// Paste implements ports.Desktop.
func (d *Desktop) Paste(ctx context.Context) (ports.Clipping, error) {
	h, err := d.helpers()
	if err != nil {
		return ports.Clipping{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, d.Patience)
	defer cancel()
	if h.script != nil {
		return pasteByScript(ctx, h.script)
	}
	listing, err := output(ctx, h.types, ports.MaxClipping)
	if err != nil {
		return ports.Clipping{}, err
	}
	offered := strings.Fields(string(listing))
	// Files come first, as a file manager may offer their icon as an image too.
	for _, kind := range []string{
		fileList, "image/png", "image/jpeg", "image/webp", "image/gif", "image/bmp", "image/tiff",
		"text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "STRING",
	} {
		if !slices.Contains(offered, kind) {
			continue
		}
		data, err := output(ctx, append(h.read, kind), ports.MaxClipping)
		if found := clipping(kind, data); err != nil || kind != fileList || found.Files != nil {
			return found, err
		}
	}
	return ports.Clipping{}, nil
}

func pasteByScript(ctx context.Context, script []string) (ports.Clipping, error) {
	printed, err := output(ctx, script, 2*ports.MaxClipping)
	if err != nil {
		return ports.Clipping{}, err
	}
	kind, encoded, _ := strings.Cut(string(printed), "\n")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return ports.Clipping{}, fmt.Errorf("%s gave an unreadable answer: %w", script[0], err)
	}
	if len(data) > ports.MaxClipping {
		return ports.Clipping{}, ports.ErrClippingTooLarge
	}
	return clipping(strings.TrimSpace(kind), data), nil
}

func clipping(kind string, data []byte) ports.Clipping {
	switch {
	case len(data) == 0:
		return ports.Clipping{}
	case strings.HasPrefix(kind, "image/"):
		return ports.Clipping{Image: data}
	case kind != fileList:
		return ports.Clipping{Text: string(data)}
	}
	var files []string
	for line := range strings.Lines(string(data)) {
		if address, err := url.Parse(strings.Trim(line, "\r\n\x00")); err == nil && address.Scheme == "file" {
			if runtime.GOOS == "windows" {
				address.Path = strings.TrimPrefix(address.Path, "/")
			}
			files = append(files, address.Path)
		}
	}
	return ports.Clipping{Files: files}
}

// output runs a helper and returns what it printed, which is nothing for an empty clipboard.
func output(ctx context.Context, args []string, limit int) ([]byte, error) {
	stdout, stderr := &capped{room: limit}, &capped{room: 1 << 10}
	cmd := command(ctx, args)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err := cmd.Run()
	complaint := strings.TrimSpace(stderr.data.String())
	says := func(words string) bool { return strings.Contains(complaint, words) }
	switch {
	case stdout.room < 0:
		return nil, ports.ErrClippingTooLarge
	case err == nil:
		return stdout.data.Bytes(), nil
	case slices.ContainsFunc([]string{"not available", "no owner", "Nothing is copied", "No selection"}, says):
		// xclip and wl-paste exit alike for an empty clipboard and for a fault.
		return nil, nil
	case complaint != "":
		err = errors.New(complaint)
	}
	return nil, explain(ctx, cmd, err)
}

// capped is a buffer that fails when it is full, which ends the program that writes to it.
type capped struct {
	data bytes.Buffer
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.room -= len(p); c.room < 0 {
		return 0, io.ErrShortWrite
	}
	return c.data.Write(p)
}
