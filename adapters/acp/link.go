package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
)

const (
	// maxMessage is the SDK's limit, at which it would hang up.
	maxMessage = 10<<20 - 1
	// lastAnswers is how long the requests that are open at the end may take.
	lastAnswers = 2 * time.Second
)

// message is a line of JSON-RPC.
type message struct {
	Version string            `json:"jsonrpc"`
	ID      any               `json:"id"`
	Method  string            `json:"method,omitempty"`
	Result  json.RawMessage   `json:"result,omitempty"`
	Error   *sdk.RequestError `json:"error,omitempty"`
}

// link stands between the SDK and the editor. It answers the malformed lines that
// the SDK would drop in silence, and tells when a new session's ID has gone out.
type link struct {
	announce func(sdk.SessionId)
	// ended is closed when either direction ends.
	ended chan struct{}
	end   func()

	mu  sync.Mutex
	out io.Writer
	// open counts the editor's requests that have no answer yet.
	open     int
	answered chan struct{}
}

func newLink(out io.Writer, announce func(sdk.SessionId)) *link {
	l := &link{out: out, announce: announce, ended: make(chan struct{}), answered: make(chan struct{}, 1)}
	l.end = sync.OnceFunc(func() { close(l.ended) })
	return l
}

// screen passes on the lines that are well formed.
func (l *link) screen(in io.Reader, checked io.Writer) {
	defer l.end()
	reader := bufio.NewReaderSize(in, 64<<10)
	for {
		line, err := readLine(reader)
		if line = bytes.TrimPrefix(line, []byte("\uFEFF")); len(bytes.TrimSpace(line)) > 0 && l.admit(line) {
			if _, err := checked.Write(append(bytes.TrimSpace(line), '\n')); err != nil {
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// readLine keeps little more than maxMessage of a line.
func readLine(reader *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		if piece, err = reader.ReadSlice('\n'); len(line) <= maxMessage+len("\uFEFF") {
			line = append(line, piece...)
		}
	}
	return line, err
}

func (l *link) admit(line []byte) bool {
	var m message
	var fault *sdk.RequestError
	err := json.Unmarshal(line, &m)
	_, syntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case len(line) > maxMessage:
		m.ID, fault = leadingID(line), sdk.NewRequestError(sdk.NewInvalidRequest(nil).Code, "the message is larger than 10 MiB. Attach less", nil)
	case syntax:
		fault = sdk.NewParseError(err.Error())
	case err != nil || m.Version != "2.0" || m.Method == "" && m.Result == nil && m.Error == nil:
		fault = sdk.NewInvalidRequest("a message is one JSON-RPC 2.0 object on one line")
	default:
		if m.ID != nil && m.Method != "" {
			l.count(1)
		}
		return true
	}
	answer, _ := json.Marshal(message{Version: "2.0", ID: m.ID, Error: fault})
	l.send(append(answer, '\n'))
	return false
}

// leadingID finds the ID in the start of a message, so that its sender does not wait for ever.
func leadingID(start []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(start))
	for _, err := decoder.Token(); err == nil; {
		var value any
		name, _ := decoder.Token()
		if err = decoder.Decode(&value); name == "id" {
			return value
		}
	}
	return nil
}

// Write takes one message of the SDK.
func (l *link) Write(line []byte) (int, error) {
	l.send(line)
	var m message
	if json.Unmarshal(line, &m) == nil && m.Method == "" {
		var created struct{ SessionID sdk.SessionId }
		if json.Unmarshal(m.Result, &created) == nil && created.SessionID != "" {
			l.announce(created.SessionID)
		}
		l.count(-1)
	}
	return len(line), nil
}

// send writes whole lines.
func (l *link) send(lines []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, err := l.out.Write(lines); err != nil {
		l.end()
	}
}

func (l *link) count(requests int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open += requests
	select {
	case l.answered <- struct{}{}:
	default:
	}
}

func (l *link) awaitAnswers() {
	for late := time.After(lastAnswers); ; {
		l.mu.Lock()
		open := l.open
		l.mu.Unlock()
		if open <= 0 {
			return
		}
		select {
		case <-l.answered:
		case <-late:
			return
		}
	}
}
