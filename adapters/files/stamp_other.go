//go:build !linux && !darwin

package files

import (
	"io/fs"

	"mirror/domain/undo"
)

func refine(*undo.Stamp, fs.FileInfo) {}
