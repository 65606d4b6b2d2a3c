//go:build !linux && !darwin

package files

import (
	"io/fs"
	"os"
)

func hasOtherNames(fs.FileInfo) bool { return false }

func isMountPoint(error) bool { return false }

// imitate cannot copy access lists here, so files are changed in place.
func imitate(_, _ *os.File, _ fs.FileInfo) error { return errNoTwin }
