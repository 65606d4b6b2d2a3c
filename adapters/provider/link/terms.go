package link

import (
	"cmp"
	"maps"
	"slices"

	"mirror/domain/conversation"
	"mirror/domain/model"
	"mirror/ports"
)

const (
	defaultOutputLimit = 16384
	leastOutputLimit   = 1024
)

// terms are what a client has learnt that its server refuses. A copy can be
// changed without changing the original.
type terms struct {
	objected []string
	// efforts maps a refused level to the next to try, or to "" for none.
	efforts map[model.Effort]model.Effort
	// outputCap is the highest output limit to send; noLimit sends none.
	outputCap int
	noLimit   bool
	noSchema  bool
	// needsReasoning is the dialect's NeedsReasoning, learnt from an error.
	needsReasoning bool
	// unsigned messages are sent without their Native, and imageless ones without images.
	unsigned, imageless *marked
	imageEdge           int
}

// marked is a fixed set of messages. Nil is the empty set.
type marked struct {
	messages map[*conversation.Message]bool
}

func mark(messages []*conversation.Message) *marked {
	set := &marked{make(map[*conversation.Message]bool, len(messages))}
	for _, m := range messages {
		set.messages[m] = true
	}
	return set
}

func (s *marked) has(m *conversation.Message) bool { return s != nil && s.messages[m] }

// effort and limit return what is sent in place of the wanted value.
func (t terms) effort(wanted model.Effort) model.Effort {
	for next, refused := t.efforts[wanted]; refused; next, refused = t.efforts[next] {
		wanted = next
	}
	return wanted
}

func (t terms) limit(wanted int) int {
	if t.noLimit {
		return 0
	}
	return min(wanted, cmp.Or(t.outputCap, wanted))
}

func (t terms) apply(request ports.ModelRequest, endpoint model.Endpoint) *Turn {
	if request.Effort = t.effort(request.Effort); request.Model.NoReasoning {
		request.Effort = ""
	}
	if endpoint.Service.Dialect.NeedsLimit {
		request.MaxTokens = cmp.Or(request.MaxTokens, request.Model.MaxOutput, defaultOutputLimit)
	}
	request.MaxTokens = t.limit(min(request.MaxTokens, cmp.Or(request.Model.MaxOutput, request.MaxTokens)))
	if t.noSchema {
		request.Schema = nil
	}
	if t.needsReasoning {
		endpoint.Service.Dialect.NeedsReasoning, endpoint.Service.Dialect.BlankReasoning = true, " "
	}
	request.Model.TextOnly = request.Model.TextOnly || endpoint.Service.Dialect.TextOnly
	return &Turn{ModelRequest: request, Endpoint: endpoint, objected: t.objected}
}

// concede gives up the one thing that the complaint is about, and reports
// whether there was any.
func (t *terms) concede(c *Complaint, turn *Turn, post Post) bool {
	if c.overflows() {
		// Some servers count the output limit against the window. Without one they
		// allow what is left.
		return !turn.Endpoint.Service.Dialect.NeedsLimit && t.concedeLimit(c, turn)
	}
	if c.names("reasoning_content") && c.says("missing", "required", "passed back") {
		t.needsReasoning = !turn.Endpoint.Service.Dialect.NeedsReasoning
		return t.needsReasoning
	}
	return t.concedeSignatures(c, turn) || t.concedeEffort(c, turn) || t.concedeWord(c, post) || t.concedeLimit(c, turn) || t.concedeSchema(turn)
}

// concedeSchema answers any complaint that is left: each server takes its own part
// of JSON Schema, and has its own words for refusing the rest.
func (t *terms) concedeSchema(turn *Turn) bool {
	t.noSchema = t.noSchema || turn.Schema != nil
	return turn.Schema != nil
}

func (t *terms) concedeSignatures(c *Complaint, turn *Turn) bool {
	signed := func(m *conversation.Message) bool { return m.Native != nil && !t.unsigned.has(m) }
	if !c.says("signature", "encrypted", "different conversation") || !slices.ContainsFunc(turn.Messages, signed) {
		return false
	}
	t.unsigned = mark(turn.Messages)
	return true
}

func (t *terms) concedeEffort(c *Complaint, turn *Turn) bool {
	about := c.says("effort") || !c.says("messages", "reasoning_content", "enable_thinking") && (c.says("reasoning", "thinking") || c.names("think"))
	if turn.Effort == "" || !about {
		return false
	}
	nearest := map[model.Effort]model.Effort{
		model.EffortMax: model.EffortHigh, model.EffortXHigh: model.EffortHigh,
		model.EffortNone: model.EffortLow, model.EffortMinimal: model.EffortLow,
	}
	efforts := map[model.Effort]model.Effort{turn.Effort: nearest[turn.Effort]}
	maps.Copy(efforts, t.efforts)
	t.efforts = efforts
	return true
}

func (t *terms) concedeWord(c *Complaint, post Post) bool {
	for _, word := range post.Negotiable {
		if c.names(word) && !slices.Contains(t.objected, word) {
			t.objected = append(slices.Clip(t.objected), word)
			return true
		}
	}
	return false
}

func (t *terms) concedeLimit(c *Complaint, turn *Turn) bool {
	about := c.says("max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens", "max_new_tokens",
		"output tokens", "completion tokens", "in the completion", "in the output")
	switch {
	case !about || turn.MaxTokens == 0:
		return false
	case turn.Endpoint.Service.Dialect.NeedsLimit:
		t.outputCap = turn.MaxTokens / 2
		return t.outputCap >= leastOutputLimit
	default:
		t.noLimit = true
		return true
	}
}
