package rewind

import (
	"fmt"
	"os"
	"testing"
)

func TestSavesInALargeTreeStayWhenACommandChangesThemToo(t *testing.T) {
	r := newRig(t)
	r.play(`mkdir -p many/0 z/deep; printf '1\n2\n' | tee z/deep/a >z/c; : >many/empty`)
	for i := range quickScan {
		must(t, os.Link(r.dir+"/many/empty", fmt.Sprint(r.dir, "/many/0/", i)))
	}
	r.prompt()
	recording := r.recorder.track(r).current
	must(t, recording.awaitBaseline(t.Context()))
	if recording.watch == nil {
		t.Skip("this system has no inotify watches to spare")
	}

	r.play("echo mine >>z/deep/a", "$ sed -i s/1/X/ z/deep/a; mkdir z/new",
		"echo mine >>z/c; echo mine >z/new/n", "$ sed -i s/1/X/ z/c; rm z/new/n", "end")
	r.rewind(1)

	r.sh("rm -r many")
	r.wantTree(tree{"z": "/", "z/c": "1\n2\nmine\n", "z/deep": "/", "z/deep/a": "1\n2\nmine\n", "z/new": "/", "z/new/n": "mine\n"})
}
