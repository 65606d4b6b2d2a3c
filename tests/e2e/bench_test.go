//go:build unix

package e2e

import (
	"strings"
	"testing"

	"mirror/tests/modelserver"
)

// looping makes the server ask for so many commands that each print 4 KB, and then answer.
func looping(b *testing.B, steps int) *sandbox {
	s := newSandbox(b)
	s.flags = append(s.flags, "--approval-mode", "auto", "--context-window", "1000000")
	s.write("text", strings.Repeat("a line of plain text\n", 200))
	s.server.Script(func(request modelserver.Request) modelserver.Reply {
		if len(request.Messages) > 2*steps {
			return modelserver.Reply{Text: "done"}
		}
		return shellReply("cat text")
	})
	return s
}

func BenchmarkLaunchToFirstKey(b *testing.B) {
	s := newSandbox(b)
	for b.Loop() {
		c := s.start()
		c.send("Ж")
		c.await("Ж")
		b.StopTimer()
		c.send("\x03")
		c.wait()
		b.StartTimer()
	}
}

func BenchmarkRunOfOneReply(b *testing.B) {
	s := looping(b, 0)
	for b.Loop() {
		s.run("", "run", "go").expect(b, 0, "done\n")
	}
}

// The server decodes and checks every request, so this reports the time that
// mirror and its commands spend on the processor.
func BenchmarkRunOf200Steps(b *testing.B) {
	s := looping(b, 200)
	var spent float64
	for b.Loop() {
		command := s.command("run", "go")
		identical(b, command.Run(), nil)
		spent += (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	}
	b.ReportMetric(spent*1000/200/float64(b.N), "cpu-ms/step")
}

func BenchmarkResumeOf200Steps(b *testing.B) {
	s := looping(b, 200)
	s.run("", "run", "go").expect(b, 0, "done\n")
	for b.Loop() {
		s.run("", "--continue", "run", "again").expect(b, 0, "done\n")
	}
}
