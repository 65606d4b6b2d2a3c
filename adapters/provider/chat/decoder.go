package chat

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mirror/adapters/provider/link"
	"mirror/domain/conversation"
)

type chunk struct {
	Error       any      `json:"error"`
	Object      string   `json:"object"`
	Fingerprint string   `json:"system_fingerprint"`
	Choices     []choice `json:"choices"`
	Usage       *usage   `json:"usage"`
}

type choice struct {
	Delta delta `json:"delta"`
	// Message is the whole reply, where it is not streamed.
	Message *delta `json:"message"`
	Finish  string `json:"finish_reason"`
	Usage   *usage `json:"usage"`
	Error   any    `json:"error"`
}

type delta struct {
	Content          string     `json:"content"`
	Refusal          string     `json:"refusal"`
	ReasoningContent string     `json:"reasoning_content"`
	Reasoning        string     `json:"reasoning"`
	Details          []detail   `json:"reasoning_details"`
	Calls            []fragment `json:"tool_calls"`
}

type usage struct {
	Prompt     int      `json:"prompt_tokens"`
	Completion int      `json:"completion_tokens"`
	CacheHit   int      `json:"prompt_cache_hit_tokens"`
	Cost       *float64 `json:"cost"`
	Details    struct {
		Read  int `json:"cached_tokens"`
		Write int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
}

// detail is a block of OpenRouter's signed reasoning, or a fragment of one.
type detail struct {
	Type      string         `json:"type"`
	Index     int            `json:"index"`
	Text      text           `json:"text,omitzero"`
	Summary   text           `json:"summary,omitzero"`
	Signature string         `json:"signature,omitzero"`
	Others    jsontext.Value `json:",embed"` //nolint:staticcheck // the option is this JSON library's own
}

// text is a JSON string that grows in linear time.
type text []byte

func (t text) MarshalText() ([]byte, error) { return t, nil }

func (t *text) UnmarshalText(data []byte) error {
	*t = append(text{}, data...)
	return nil
}

type decoder struct {
	reply    *link.Reply
	chunk    chunk
	tags     thinkTags
	calls    calls
	own      native
	finished bool
	ollama   bool
}

// Decoder implements link.Protocol.
func (Protocol) Decoder(reply *link.Reply) link.Decoder {
	return &decoder{reply: reply, tags: thinkTags{say: reply.Say, think: reply.Think}}
}

func (d *decoder) Event(data []byte) (last bool, err error) {
	if string(data) == "[DONE]" {
		d.finished = true
		return true, nil
	}
	d.chunk = chunk{Choices: d.chunk.Choices[:0]}
	if err := link.Decode(data, &d.chunk); err != nil {
		return false, err
	}
	if d.chunk.Error != nil || d.chunk.Object == "error" {
		return false, link.Complain(data)
	}
	d.ollama = d.ollama || d.chunk.Fingerprint == "fp_ollama"
	d.count(d.chunk.Usage)
	if len(d.chunk.Choices) == 0 {
		return false, nil
	}
	choice := &d.chunk.Choices[0]
	if choice.Error != nil || choice.Finish == "error" || choice.Finish == "insufficient_system_resource" {
		return false, link.Complain(data)
	}
	d.count(choice.Usage)
	if whole := choice.Message != nil && d.chunk.Object != "chat.completion.chunk"; whole {
		for i := range choice.Message.Calls {
			choice.Message.Calls[i].Index = i
		}
		choice.Delta, d.finished = *choice.Message, true
	}
	d.read(&choice.Delta)
	d.finish(choice.Finish)
	return false, nil
}

func (d *decoder) read(delta *delta) {
	d.own.Plain = d.own.Plain || delta.Reasoning != "" && delta.ReasoningContent == ""
	d.reply.Think(cmp.Or(delta.ReasoningContent, delta.Reasoning))
	d.tags.write(delta.Content)
	if delta.Refusal != "" {
		d.reply.Say(delta.Refusal)
		d.reply.Stop = conversation.StopRefusal
	}
	for _, fragment := range delta.Details {
		d.reply.Progress(len(fragment.Text) + len(fragment.Summary) + len(fragment.Signature) + len(fragment.Others))
		d.addDetail(fragment)
	}
	for _, fragment := range delta.Calls {
		d.reply.Progress(d.calls.add(fragment))
	}
}

func (d *decoder) addDetail(next detail) {
	if n := len(d.own.Details); n > 0 && next.Type != "reasoning.encrypted" {
		if last := &d.own.Details[n-1]; last.Type == next.Type && last.Index == next.Index {
			last.Text, last.Summary = append(last.Text, next.Text...), append(last.Summary, next.Summary...)
			last.Signature = cmp.Or(next.Signature, last.Signature)
			return
		}
	}
	d.own.Details = append(d.own.Details, next)
}

func (d *decoder) count(u *usage) {
	if u != nil && u.Prompt+u.Completion > 0 {
		d.reply.Usage = conversation.Usage{
			Input: u.Prompt, Output: u.Completion, Cost: u.Cost,
			CacheRead: cmp.Or(u.Details.Read, u.CacheHit), CacheWrite: u.Details.Write,
		}
	}
}

func (d *decoder) finish(reason string) {
	d.finished = d.finished || reason != ""
	switch strings.ToLower(reason) {
	case "length", "max_tokens", "model_length":
		d.reply.Stop = conversation.StopLength
	case "content_filter":
		d.reply.Stop = conversation.StopRefusal
	}
}

func (d *decoder) End() (whole bool, err error) {
	if !d.finished {
		return false, nil
	}
	d.tags.flush()
	for _, pending := range d.calls.pending {
		call := d.reply.Call(pending.id, pending.name, pending.arguments.String())
		if pending.extra != nil {
			if d.own.Extras == nil {
				d.own.Extras = map[string]jsontext.Value{}
			}
			d.own.Extras[call.ID] = pending.extra
		}
	}
	if d.own.Plain || d.own.Details != nil || d.own.Extras != nil {
		d.reply.Native = d.own
	}
	if d.ollama {
		return true, d.reply.CheckPrompt("Use --api ollama, which sets the window, or raise OLLAMA_CONTEXT_LENGTH for the server.")
	}
	return true, nil
}
