//go:build unix

package rewind

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func BenchmarkSnapshotOf100000Files(b *testing.B) {
	r := newRig(b)
	for i := range 100_000 {
		path := filepath.Join(r.dir, fmt.Sprint(i/2000), fmt.Sprint(i/20), fmt.Sprint("file", i, ".go"))
		if i%20 == 0 {
			must(b, os.MkdirAll(filepath.Dir(path), 0o700))
		}
		must(b, os.WriteFile(path, []byte(path), 0o600))
	}
	scan := func(b *testing.B) {
		_, err := r.recorder.snapshot(b.Context(), r.dir, r.dir)
		must(b, err)
	}
	for _, name := range []string{"first", "one file changed", "after a restart"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if name == "after a restart" {
					r.restart()
				}
				must(b, os.WriteFile(r.dir+"/0/0/file0.go", fmt.Append(nil, r.parts.Tree.Now()), 0o600))
				scan(b)
			}
		})
	}
}

func BenchmarkACommandsStep(b *testing.B) {
	r := newRig(b)
	r.prompt()
	for b.Loop() {
		r.command(func() {})
	}
	r.end()
}
