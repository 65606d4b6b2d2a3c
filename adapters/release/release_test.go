//go:build unix

package release_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"mirror/adapters/release"
)

const (
	oldBinary = "#!/bin/sh\necho mirror 1.9.0\n"
	newBinary = "#!/bin/sh\necho mirror 1.10.0\n"
	archive   = "mirror_1.10.0_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
)

// published is a release that holds one file.
func published(t *testing.T, name, content string) fstest.MapFS {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	files := tar.NewWriter(zipped)
	if err := errors.Join(files.AddFS(fstest.MapFS{name: {Data: []byte(content)}}), files.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	sums := fmt.Appendf(nil, "00  mirror_1.10.0_plan9_386.tar.gz\r\n%x  %s\r\n", sha256.Sum256(data.Bytes()), archive)
	return fstest.MapFS{archive: {Data: data.Bytes()}, "checksums.txt": {Data: sums}}
}

func installed(t *testing.T, folder string, files fstest.MapFS) release.Installation {
	server := httptest.NewServer(http.FileServerFS(files))
	t.Cleanup(server.Close)
	t.Setenv("PATH", t.TempDir()) // no package manager
	binary := filepath.Join(t.TempDir(), folder, "mirror")
	if err := errors.Join(os.MkdirAll(filepath.Dir(binary), 0o755), os.WriteFile(binary, []byte(oldBinary), 0o700)); err != nil {
		t.Fatal(err)
	}
	return release.Installation{Binary: binary, Version: "1.9.0", Address: server.URL + "/"}
}

func expectOnly(t *testing.T, binary, content string) {
	t.Helper()
	data, _ := os.ReadFile(binary)
	entries, _ := os.ReadDir(filepath.Dir(binary))
	if info, err := os.Stat(binary); err != nil || string(data) != content || len(entries) != 1 || info.Mode() != 0o700 {
		t.Fatalf("the folder holds %v, and the binary %q (%v); want only %q, with its mode", entries, data, err, content)
	}
}

func TestAnUpdateReplacesTheBinaryBehindALink(t *testing.T) {
	i := installed(t, "bin", published(t, "mirror", newBinary))
	binary := i.Binary
	i.Binary = filepath.Join(t.TempDir(), "mirror")
	if err := os.Symlink(binary, i.Binary); err != nil {
		t.Fatal(err)
	}
	if done, err := i.Update(t.Context()); err != nil || !strings.HasSuffix(done, "from 1.9.0 to 1.10.0.") {
		t.Fatal(done, err)
	}
	expectOnly(t, binary, newBinary)
}

func TestAnUpdateNeverGoesBack(t *testing.T) {
	i := installed(t, "bin", published(t, "mirror", newBinary))
	for _, i.Version = range []string{"1.10.0", "v2.0.0"} {
		if done, err := i.Update(t.Context()); err != nil || done != "mirror "+i.Version+" is up to date." {
			t.Fatal(done, err)
		}
		expectOnly(t, i.Binary, oldBinary)
	}
}

func TestAFailedUpdateLeavesTheOldBinary(t *testing.T) {
	with := func(name, content string) fstest.MapFS {
		files := published(t, "mirror", newBinary)
		files[name].Data = []byte(content)
		return files
	}
	for want, files := range map[string]fstest.MapFS{
		"404 Not Found":               {},
		"has no archive for":          with("checksums.txt", "<html>Sign in</html>"),
		"larger than 1 MiB":           with("checksums.txt", strings.Repeat("x", 2<<20)),
		"does not match its checksum": with(archive, "cut off"),
		"holds no binary":             published(t, "README.md", newBinary),
		"does not run here":           published(t, "mirror", "for another processor"),
		`calls itself "mirror 1.9.0"`: published(t, "mirror", oldBinary),
	} {
		i := installed(t, "bin", files)
		if _, err := i.Update(t.Context()); err == nil || !strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), "mirror 1.9.0 is unchanged") {
			t.Errorf("got %v, want %q", err, want)
		}
		expectOnly(t, i.Binary, oldBinary)
	}
}

func TestAnUpdateThatIsNotMirrorsToMakeSaysWhatToRun(t *testing.T) {
	refused := func(i release.Installation, want string) {
		t.Helper()
		if _, err := i.Update(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		expectOnly(t, i.Binary, oldBinary)
	}
	files := published(t, "mirror", newBinary)
	refused(installed(t, "Cellar/mirror/bin", files), "brew upgrade mirror")

	i := installed(t, "bin", files)
	refused(release.Installation{Binary: i.Binary}, "git pull && make install")
	// Only a literal loopback address is exempt from TLS.
	refused(release.Installation{Binary: i.Binary, Address: strings.Replace(i.Address, "127.0.0.1", "localhost", 1)}, "not an https address")
	if err := os.WriteFile(filepath.Join(os.Getenv("PATH"), "dpkg-query"), []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	refused(i, "sudo apt install")
}
