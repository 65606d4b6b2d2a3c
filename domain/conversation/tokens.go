package conversation

const (
	bytesPerToken  = 4
	tokensPerImage = 1600
)

// EstimateTokens guesses the number of tokens in so many bytes of text.
func EstimateTokens(size int) int { return (size + bytesPerToken - 1) / bytesPerToken }

// Tokens estimates the message's share of a request.
func (m *Message) Tokens() int {
	size := len(m.Text) + len(m.Context) + len(m.Reasoning)
	for _, call := range m.Calls {
		size += len(call.Name) + len(call.Arguments)
	}
	return EstimateTokens(size) + len(m.Images)*tokensPerImage
}

// Tokens estimates the tool's share of a request.
func (t ToolSpec) Tokens() int {
	return EstimateTokens(len(t.Name) + len(t.Description) + len(t.Parameters))
}

// Tokens estimates the setup's share of a request. A nil setup has none.
func (s *Setup) Tokens() int {
	if s == nil {
		return 0
	}
	tokens := 0
	for _, section := range s.Sections {
		tokens += EstimateTokens(len(section.Text))
	}
	for _, tool := range s.Tools {
		tokens += tool.Tokens()
	}
	return tokens
}
