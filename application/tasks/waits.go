package tasks

import (
	"sync"

	"mirror/ports"
)

// waits are the task tool's calls that wait, which a detach ends. A workspace has one at most.
type waits struct{ cancels sync.Map }

func (ws *waits) enter(w ports.Workspace, cancel func()) (leave func()) {
	ws.cancels.Store(w, cancel)
	return func() { ws.cancels.Delete(w) }
}

// end reports whether there was one.
func (ws *waits) end(w ports.Workspace) bool {
	cancel, found := ws.cancels.Load(w)
	if found {
		cancel.(func())()
	}
	return found
}
