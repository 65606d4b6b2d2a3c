package flow_test

import (
	"context"
	"path"
	"slices"

	"mirror/domain/worktree"
	"mirror/ports"
)

// repository makes the project one, with a commit of files given as pairs of name and content.
func (w *world) repository(pairs ...string) *world {
	w.Git.Init(project, "main")
	w.commit(project, "first", pairs...)
	return w
}

func (w *world) putFiles(dir string, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		w.Files.Put(path.Join(dir, pair[0]), pair[1])
	}
}

func (w *world) commit(dir, message string, pairs ...string) string {
	w.t.Helper()
	w.putFiles(dir, pairs...)
	id, err := w.Git.Commit(w.t.Context(), dir, message)
	if err != nil {
		w.t.Fatal(err)
	}
	return id
}

func managedPath(name string) string {
	return path.Join(home, ".mirror/worktrees", worktree.Folder(project+"/.git"), name)
}

// switchboard sorts an agent's events by workspace, so that each can be driven as a session.
type switchboard struct {
	*session
	shared ports.Agent
	lines  map[string][]ports.Envelope
	tabs   []ports.Tab
}

// boardLine is one workspace of a switchboard.
type boardLine struct {
	board *switchboard
	dir   string
}

func (l boardLine) Send(_ string, request ports.Request) { l.board.shared.Send(l.dir, request) }

func (l boardLine) Next(ctx context.Context) (events []ports.Envelope, err error) {
	for len(l.board.lines[l.dir]) == 0 && err == nil {
		err = l.board.read(ctx)
	}
	events, l.board.lines[l.dir] = l.board.lines[l.dir], nil
	return events, err
}

func (b *switchboard) read(ctx context.Context) error {
	events, err := b.shared.Next(ctx)
	for _, event := range events {
		b.lines[event.Workspace] = append(b.lines[event.Workspace], event)
		if tabs, ok := event.Event.(ports.Tabs); ok {
			b.tabs = tabs.Tabs
		}
	}
	return err
}

// startBoard returns an agent whose launch workspace is ready.
func (w *world) startBoard() *switchboard {
	w.t.Helper()
	s := w.launch()
	b := &switchboard{session: s, shared: s.agent, lines: map[string][]ports.Envelope{}}
	s.agent = boardLine{b, w.Launch.Dir}
	s.idle()
	return b
}

func (b *switchboard) visit(dir string) *session {
	s := &session{world: b.world, agent: boardLine{b, dir}}
	s.send(ports.Visit{})
	return s
}

// worktree makes one, and returns it once it is ready.
func (b *switchboard) worktree(name string) *session {
	b.t.Helper()
	shown := only[ports.Show](b.run("/worktree " + name))
	if len(shown) != 1 {
		b.t.Fatalf("no worktree: %s", noticeText(b.seen))
	}
	s := b.visit(shown[0].Workspace)
	s.idle()
	return s
}

// awaitTabs reads on until the tabs are as given, each as "label: mark".
func (b *switchboard) awaitTabs(want ...string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), patience)
	defer cancel()
	for {
		var got []string
		for _, tab := range b.tabs {
			got = append(got, tab.Label+": "+string(tab.Mark))
		}
		if slices.Equal(got, want) {
			return
		}
		if err := b.read(ctx); err != nil {
			b.t.Fatalf("the tabs are %q, want %q", got, want)
		}
	}
}

// decide types a command, answers its question, and returns that and what was then said.
func (s *session) decide(line, value string) (question ports.Question, notices string) {
	s.t.Helper()
	s.submit(line)
	question = s.question()
	s.answer(question, value)
	return question, noticeText(s.idle())
}
