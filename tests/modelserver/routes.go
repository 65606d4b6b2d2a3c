package modelserver

import (
	"net/http"

	"mirror/domain/model"
)

func (s *Server) routes() {
	s.speak("POST /v1/chat/completions", protocol{readChat, writeChat, "\n"})
	s.list("GET /v1/models", "data", func(info model.Info) object {
		return object{"id": info.ID, "context_length": info.Window}
	})
}

func (s *Server) list(pattern, member string, entry func(model.Info) object) {
	s.Handle(pattern, func(w http.ResponseWriter, _ *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		entries := []object{}
		for _, info := range s.models {
			entries = append(entries, entry(info))
		}
		flush(w, encode(object{member: entries}))
	})
}
