// Package release replaces mirror's own binary with that of the latest release.
package release

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

const (
	maxChecksums = 1 << 20
	// maxBinary bounds the archive too.
	maxBinary = 256 << 20
	patience  = 10 * time.Minute
)

// Installation is a binary, and where its successors are published.
type Installation struct {
	Binary, Version string
	// Address is the folder with the latest release's checksums.txt and archives. It may be empty.
	Address string
}

// Updater updates the running binary, and reports to out.
func Updater(version, address string) func(context.Context, io.Writer) error {
	return func(ctx context.Context, out io.Writer) error {
		binary, err := os.Executable()
		if err != nil {
			return err
		}
		done, err := Installation{binary, version, address}.Update(ctx)
		if err == nil {
			_, err = fmt.Fprintln(out, done)
		}
		return err
	}
}

// Update says what it did. If it fails, the binary is as it was.
func (i Installation) Update(ctx context.Context) (string, error) {
	binary, err := filepath.EvalSymlinks(i.Binary)
	if err != nil {
		return "", err
	}
	if advice := managed(ctx, binary); advice != "" {
		return "", fmt.Errorf("a package manager owns %s. %s", binary, advice)
	}
	if i.Address == "" {
		return "", errors.New("this build has no release address. In your clone of mirror, run: git pull && make install")
	}
	if runtime.GOOS == "windows" {
		return "", fmt.Errorf("a running program cannot be replaced on Windows. Download the archive from %s", i.Address)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	done, err := i.update(ctx, binary)
	if err != nil {
		return "", fmt.Errorf("%w. mirror %s is unchanged", err, i.Version)
	}
	return done, nil
}

func (i Installation) update(ctx context.Context, binary string) (string, error) {
	checksums, err := i.get(ctx, "checksums.txt", maxChecksums)
	if err != nil {
		return "", err
	}
	latest, found := pick(string(checksums))
	if !found {
		return "", fmt.Errorf("the release at %s has no archive for %s/%s. Build from source with: make install", i.Address, runtime.GOOS, runtime.GOARCH)
	}
	if semver.Compare("v"+strings.TrimPrefix(i.Version, "v"), "v"+latest.version) >= 0 {
		return fmt.Sprintf("mirror %s is up to date.", i.Version), nil
	}
	archive, err := i.get(ctx, latest.name, maxBinary)
	if err != nil {
		return "", err
	}
	if !strings.EqualFold(fmt.Sprintf("%x", sha256.Sum256(archive)), latest.sum) {
		return "", fmt.Errorf("%s does not match its checksum. Try again later", latest.name)
	}
	if err := swap(ctx, binary, archive, latest.version); errors.Is(err, os.ErrPermission) {
		return "", fmt.Errorf("%w. Run the update as the owner of %s", err, filepath.Dir(binary))
	} else if err != nil {
		return "", fmt.Errorf("cannot install %s: %w", latest.name, err)
	}
	return fmt.Sprintf("Updated %s from %s to %s.", binary, i.Version, latest.version), nil
}

type asset struct{ name, version, sum string }

// pick finds this system's archive, named as in .goreleaser.yaml, in the output of sha256sum.
func pick(checksums string) (asset, bool) {
	for line := range strings.Lines(strings.TrimPrefix(checksums, "\uFEFF")) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		name = strings.TrimLeft(name, " *")
		rest, ours := strings.CutPrefix(name, "mirror_")
		version, fits := strings.CutSuffix(rest, "_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz")
		if ours && fits && semver.IsValid("v"+version) {
			return asset{name, version, sum}, true
		}
	}
	return asset{}, false
}

func (i Installation) get(ctx context.Context, name string, limit int64) ([]byte, error) {
	address := strings.TrimRight(i.Address, "/") + "/" + name
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err == nil {
		err = secure(request.URL)
	}
	if err != nil {
		return nil, err
	}
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > 10 {
			return http.ErrUseLastResponse
		}
		return secure(next.URL)
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w. Check the network, and try again", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s. Try again later", address, response.Status)
	}
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, limit))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, fmt.Errorf("%s is larger than %d MiB, which no release is", address, limit>>20)
	} else if err != nil {
		return nil, fmt.Errorf("cannot download %s: %w. Try again", address, err)
	}
	return data, nil
}

// secure insists on TLS, since the checksums come the same way as the archive.
func secure(address *url.URL) error {
	if ip, _ := netip.ParseAddr(address.Hostname()); address.Scheme != "https" && !ip.IsLoopback() {
		return fmt.Errorf("%s is not an https address", address.Redacted())
	}
	return nil
}
