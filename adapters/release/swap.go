package release

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// swap unpacks the new binary beside the old one, sees that it runs, and renames it into place.
func swap(ctx context.Context, binary string, archive []byte, version string) error {
	old, err := os.Stat(binary)
	if err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Dir(binary), ".mirror-update-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(next.Name()) }()
	if err := errors.Join(unpack(next, archive), next.Chmod(old.Mode().Perm()), next.Sync(), next.Close()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	output, err := exec.CommandContext(ctx, next.Name(), "--version").Output()
	if err != nil {
		return fmt.Errorf("its binary does not run here (%v)", err) //nolint:errorlint // a denied exec is not the owner's to mend
	}
	if said := strings.TrimSpace(string(output)); said != "mirror "+version {
		return fmt.Errorf("its binary calls itself %.80q", said)
	}
	return os.Rename(next.Name(), binary)
}

func unpack(to io.Writer, archive []byte) error {
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	for files := tar.NewReader(plain); ; {
		switch header, err := files.Next(); {
		case errors.Is(err, io.EOF):
			return errors.New("it holds no binary")
		case err != nil:
			return err
		case header.Size > maxBinary:
			return fmt.Errorf("it holds a file of more than %d MiB", maxBinary>>20)
		case header.Name == "mirror":
			_, err = io.Copy(to, files)
			return err
		}
	}
}

// managed says how to update a binary that a package manager owns, or returns "".
func managed(ctx context.Context, binary string) string {
	switch {
	case strings.Contains(binary, "/Cellar/"), strings.Contains(binary, "/Caskroom/"):
		return "Run: brew upgrade mirror"
	case strings.HasPrefix(binary, "/nix/store/"):
		return "Run: nix profile upgrade mirror"
	}
	for _, owner := range []struct{ program, query, advice string }{
		{"dpkg-query", "-S", "Download the new .deb, and run: sudo apt install ./mirror_*.deb"},
		{"rpm", "-qf", "Run: sudo dnf upgrade mirror"},
		{"pacman", "-Qo", "Run: sudo pacman -Syu"},
	} {
		if exec.CommandContext(ctx, owner.program, owner.query, binary).Run() == nil {
			return owner.advice
		}
	}
	return ""
}
