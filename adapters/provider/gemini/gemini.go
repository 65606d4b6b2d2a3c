// Package gemini speaks Google's Gemini API.
package gemini

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mirror/adapters/provider/link"
	"mirror/domain/conversation"
	"mirror/domain/model"
)

// foreignSignature is what Gemini takes on a call that it did not sign.
const foreignSignature = "skip_thought_signature_validator"

// Protocol implements link.Protocol.
type Protocol struct{}

type content struct {
	Role  string `json:"role,omitzero"`
	Parts any    `json:"parts"`
}

type part struct {
	Text      *string   `json:"text,omitzero"`
	Thought   bool      `json:"thought,omitzero"`
	Call      *function `json:"functionCall,omitzero"`
	Response  *function `json:"functionResponse,omitzero"`
	Image     *blob     `json:"inlineData,omitzero"`
	Signature string    `json:"thoughtSignature,omitzero"`
}

type function struct {
	ID        string         `json:"id,omitzero"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"args,omitzero"`
	Response  struct {
		Output string `json:"output,omitzero"`
		Error  string `json:"error,omitzero"`
	} `json:"response,omitzero"`
}

type blob struct {
	MediaType string `json:"mimeType"`
	Data      []byte `json:"data"`
}

// Sign implements link.Signer.
func (Protocol) Sign(_ context.Context, endpoint model.Endpoint, header http.Header, _ string) (string, error) {
	if endpoint.Key != "" {
		header.Set("X-Goog-Api-Key", endpoint.Key)
	}
	return endpoint.Key, nil
}

// path allows for a base URL with or without the version, as both are common.
func path(endpoint model.Endpoint, name string) string {
	base := strings.TrimRight(endpoint.BaseURL, "/")
	if strings.HasPrefix(base[strings.LastIndexByte(base, '/')+1:], "v1") {
		return name
	}
	return "v1beta/" + name
}

// Frame implements link.Protocol.
func (Protocol) Frame(_ *link.Turn, system string, tools []conversation.ToolSpec) link.Frame {
	members := link.Object{}
	if system != "" {
		members["systemInstruction"] = content{Parts: []part{{Text: &system}}}
	}
	var offered []link.Object
	for _, tool := range tools {
		offered = append(offered, link.Object{"name": tool.Name, "description": tool.Description, "parametersJsonSchema": jsontext.Value(tool.Parameters)})
	}
	if offered != nil {
		members["tools"] = []link.Object{{"functionDeclarations": offered}}
	}
	return link.Frame{Members: members, List: "contents"}
}

// Encode implements link.Protocol.
func (Protocol) Encode(_ *link.Turn, messages []conversation.Message) (items []any) {
	if messages[0].Role == conversation.Assistant {
		return []any{encodeReply(messages[0])}
	}
	var results []part
	for _, m := range link.LiftImages(messages) {
		if m.Result != nil {
			results = append(results, result(m))
			continue
		}
		parts := []part{{Text: &m.Text}}
		for _, image := range m.Images {
			parts = append(parts, part{Image: &blob{image.MediaType, image.Data}})
		}
		items = append(items, content{"user", parts})
	}
	if results == nil {
		return items
	}
	return slices.Insert(items, 0, any(content{"user", results}))
}

func result(m conversation.Message) part {
	response := &function{ID: m.Result.CallID, Name: m.Result.Name}
	if m.Result.Outcome == conversation.Succeeded {
		response.Response.Output = m.Text
	} else {
		response.Response.Error = m.Text
	}
	return part{Response: response}
}

func encodeReply(m conversation.Message) content {
	if m.Native != nil {
		return content{"model", jsontext.Value(m.Native)}
	}
	var parts []part
	if strings.TrimSpace(m.Text) != "" {
		parts = []part{{Text: &m.Text}}
	}
	for _, call := range m.Calls {
		parts = append(parts, part{Call: functionCall(call), Signature: foreignSignature})
	}
	return content{"model", parts}
}

func functionCall(call conversation.Call) *function {
	return &function{ID: call.ID, Name: call.Name, Arguments: jsontext.Value(call.Arguments)}
}

// Post implements link.Protocol.
func (Protocol) Post(turn *link.Turn) link.Post {
	config := link.Object{}
	if turn.MaxTokens > 0 {
		config["maxOutputTokens"] = turn.MaxTokens
	}
	if !turn.Model.NoReasoning && !turn.Objected("thinking") {
		config["thinkingConfig"] = thinking(turn.Model.ID, turn.Effort)
	}
	if turn.Schema != nil {
		config["responseMimeType"], config["responseJsonSchema"] = "application/json", turn.Shape()
	}
	name := url.PathEscape(strings.TrimPrefix(turn.Model.ID, "models/"))
	return link.Post{
		Path:    path(turn.Endpoint, "models/"+name+":streamGenerateContent?alt=sse"),
		Options: link.Object{"generationConfig": config}, Negotiable: []string{"thinking"},
	}
}

func thinking(id string, effort model.Effort) link.Object {
	config := link.Object{"includeThoughts": effort != model.EffortNone}
	switch {
	case effort == "":
	case strings.Contains(id, "gemini-2."):
		config["thinkingBudget"] = map[model.Effort]int{
			model.EffortMinimal: 512, model.EffortLow: 2048, model.EffortMedium: 8192,
			model.EffortHigh: 24576, model.EffortXHigh: 24576, model.EffortMax: 24576,
		}[effort]
	case effort == model.EffortNone:
		config["thinkingLevel"] = "MINIMAL"
	default:
		config["thinkingLevel"] = strings.ToUpper(string(effort))
	}
	return config
}
