package anthropic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mirror/adapters/provider/link"
	"mirror/domain/conversation"
)

type event struct {
	Type    string `json:"type"`
	Index   int    `json:"index"`
	Block   piece  `json:"content_block"`
	Delta   piece  `json:"delta"`
	Usage   usage  `json:"usage"`
	Error   any    `json:"error"`
	Message struct {
		Usage usage `json:"usage"`
	} `json:"message"`
}

// piece is the start of a block, or a delta of a block or of the message.
type piece struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Input     jsontext.Value `json:"input"`
	Data      string         `json:"data"`
	Text      string         `json:"text"`
	Thinking  string         `json:"thinking"`
	JSON      string         `json:"partial_json"`
	Signature string         `json:"signature"`
	Stop      string         `json:"stop_reason"`
}

type usage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
}

type openBlock struct {
	index           int
	start           piece
	body, signature strings.Builder
}

type decoder struct {
	reply  *link.Reply
	blocks []*openBlock
	usage  usage
	whole  bool
}

// Decoder implements link.Protocol.
func (Protocol) Decoder(reply *link.Reply) link.Decoder { return &decoder{reply: reply} }

func (d *decoder) Event(data []byte) (last bool, err error) {
	var e event
	if err := link.Decode(data, &e); err != nil {
		return false, err
	}
	if e.Error != nil {
		return false, link.Complain(data)
	}
	switch e.Type {
	case "message_start":
		d.usage = e.Message.Usage
	case "content_block_start":
		d.reply.Progress(link.PartSize + len(e.Block.Data) + len(e.Block.Input) + len(e.Block.Name))
		d.blocks = append(d.blocks, &openBlock{index: e.Index, start: e.Block})
		d.extend(e.Index, e.Block)
	case "content_block_delta":
		d.extend(e.Index, e.Delta)
	case "message_delta":
		d.usage = usage{
			cmp.Or(e.Usage.Input, d.usage.Input), cmp.Or(e.Usage.CacheRead, d.usage.CacheRead),
			cmp.Or(e.Usage.CacheWrite, d.usage.CacheWrite), cmp.Or(e.Usage.Output, d.usage.Output),
		}
		return false, d.stop(e.Delta.Stop)
	case "message_stop":
		d.whole = true
	}
	return d.whole, nil
}

func (d *decoder) extend(index int, p piece) {
	for _, open := range slices.Backward(d.blocks) {
		if open.index == index {
			open.body.WriteString(p.Text + p.Thinking + p.JSON)
			open.signature.WriteString(p.Signature)
			break
		}
	}
	d.reply.Progress(len(p.JSON) + len(p.Signature))
	d.reply.Think(p.Thinking)
	d.reply.Say(p.Text)
}

func (d *decoder) stop(reason string) error {
	switch reason {
	case "max_tokens", "model_context_window_exceeded":
		d.reply.Stop = conversation.StopLength
	case "refusal":
		d.reply.Stop = conversation.StopRefusal
	case "pause_turn":
		d.reply.Stop = conversation.StopPaused
	case "schema_enforcement_failed":
		return link.Complain([]byte(reason))
	}
	return nil
}

func (d *decoder) End() (whole bool, err error) {
	var blocks []block
	signed := false
	for _, open := range d.blocks {
		switch start, body := open.start, open.body.String(); {
		case start.Type == "text" && strings.TrimSpace(body) != "":
			blocks = append(blocks, block{Type: start.Type, Text: body})
		case start.Type == "tool_use":
			blocks = append(blocks, toolUse(link.Sendable(d.reply.Call(start.ID, start.Name, cmp.Or(body, string(start.Input))))))
		case start.Type == "thinking" && open.signature.Len() > 0:
			blocks, signed = append(blocks, block{Type: start.Type, Thinking: &body, Signature: open.signature.String()}), true
		case start.Type == "redacted_thinking":
			blocks, signed = append(blocks, block{Type: start.Type, Data: start.Data}), true
		}
	}
	// A reply may not end in thinking, as one that was cut by length can.
	if signed && !strings.HasSuffix(blocks[len(blocks)-1].Type, "thinking") {
		d.reply.Native = blocks
	}
	u := d.usage
	d.reply.Usage = conversation.Usage{Input: u.Input + u.CacheRead + u.CacheWrite, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}
	return d.whole, nil
}
