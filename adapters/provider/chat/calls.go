package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mirror/adapters/provider/link"
)

// fragment is a piece of a call. Servers leave out, repeat or reuse any of its members.
type fragment struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"function"`
	Extra jsontext.Value `json:"extra_content"`
}

// arguments returns the fragment's text, which some servers send as an object.
func (f fragment) arguments() string {
	switch f.Function.Arguments.Kind() {
	case '"':
		unquoted, _ := jsontext.AppendUnquote(nil, f.Function.Arguments) // broken text is replaced
		return string(unquoted)
	case '{', '[':
		return string(f.Function.Arguments)
	default:
		return ""
	}
}

type pendingCall struct {
	index     int
	id, name  string
	arguments strings.Builder
	extra     jsontext.Value
}

// complete reports whether the arguments are a whole object.
func (p *pendingCall) complete() bool {
	arguments := strings.TrimSpace(p.arguments.String())
	return strings.HasSuffix(arguments, "}") && jsontext.Value(arguments).IsValid()
}

// calls joins fragments.
type calls struct{ pending []*pendingCall }

// add returns the size of what was new in the fragment.
func (c *calls) add(f fragment) (size int) {
	arguments := f.arguments()
	call := c.continued(f)
	if call != nil && f.Function.Name != "" && strings.HasPrefix(arguments, "{") && call.complete() {
		// A whole call follows a whole call: it is the same one again, or the next.
		if f.ID != "" && f.Function.Name == call.name && arguments == call.arguments.String() {
			return 0
		}
		call = nil
	}
	if call == nil {
		if f.ID == "" && f.Function.Name == "" && arguments == "" {
			return 0
		}
		call, size = &pendingCall{index: f.Index}, link.PartSize+len(f.ID)+len(f.Function.Name)
		c.pending = append(c.pending, call)
	}
	call.id, call.name = cmp.Or(call.id, f.ID), cmp.Or(call.name, f.Function.Name)
	call.arguments.WriteString(arguments)
	if f.Extra.Kind() == '{' {
		call.extra = f.Extra
	}
	return size + len(arguments)
}

// continued returns the call that the fragment belongs to, or nil if it starts one.
func (c *calls) continued(f fragment) *pendingCall {
	for _, call := range slices.Backward(c.pending) {
		// A fresh ID on a nameless fragment starts nothing.
		if call.index == f.Index && (f.ID == "" || call.id == "" || f.ID == call.id || f.Function.Name == "" && !c.knows(f.ID)) {
			return call
		}
	}
	return nil
}

func (c *calls) knows(id string) bool {
	return slices.ContainsFunc(c.pending, func(call *pendingCall) bool { return call.id == id })
}
