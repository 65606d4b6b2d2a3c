package modelserver

import (
	"net/http"

	"mirror/domain/model"
)

func (s *Server) routes() {
	s.speak("POST /v1/chat/completions", protocol{readChat, writeChat, "\n"})
	s.speak("POST /v1/responses", protocol{readResponses, writeResponses, ": keep-alive\n\n"})
	s.speak("POST /codex/responses", protocol{readCodex, writeResponses, typed("keepalive", object{})})
	s.speak("POST /v1/messages", protocol{readAnthropic, writeAnthropic, typed("ping", object{})})
	s.speak("POST /v1beta/models/{method}", protocol{readGemini, writeGemini, "\r\n"})
	s.speak("POST /api/chat", protocol{readOllama, writeOllama, "\n"})
	s.list("GET /v1/models", "data", func(info model.Info) object {
		return object{"id": info.ID, "context_length": info.Window, "max_input_tokens": info.Window}
	})
	s.list("GET /codex/models", "models", func(info model.Info) object {
		return object{"slug": info.ID, "visibility": "list", "context_window": info.Window}
	})
	s.list("GET /v1beta/models", "models", func(info model.Info) object {
		return object{"name": "models/" + info.ID, "inputTokenLimit": info.Window}
	})
	s.list("GET /api/tags", "models", func(info model.Info) object { return object{"name": info.ID} })
	s.Handle("POST /api/show", s.show)
	s.Handle("POST /api/pull", s.pull)
}

// BaseURL returns the base URL at which the server speaks the protocol.
func (s *Server) BaseURL(protocol model.Protocol) string {
	switch protocol {
	case model.Anthropic, model.Gemini, model.Ollama:
		return s.URL
	case model.Codex:
		return s.URL + "/codex"
	default:
		return s.URL + "/v1"
	}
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
