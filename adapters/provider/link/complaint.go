package link

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Complaint is an error as a server sent it, in a response or inside a stream.
type Complaint struct {
	status int // zero inside a stream, unless the error states one
	header http.Header
	// fields holds the values in the error by the names of their members, at any
	// depth, since no two services nest them alike.
	fields  map[string][]string
	message string
	// text is the message and all codes, in lower case.
	text string
}

// Complain reads an error that came inside a stream.
func Complain(data []byte) *Complaint {
	c := newComplaint(0, nil, data)
	if code, _ := strconv.Atoi(c.field("code")); code >= 400 && code < 600 {
		c.status = code
	}
	return c
}

func newComplaint(status int, header http.Header, body []byte) *Complaint {
	c := &Complaint{status: status, header: header, fields: map[string][]string{}}
	var value any
	if Decode(body, &value) == nil {
		c.collect("message", value)
	} else if body = bytes.TrimSpace(body); !bytes.HasPrefix(body, []byte("<")) {
		c.collect("message", string(body))
	} else if title := regexp.MustCompile(`(?is)<title>(.*?)</title>`).FindSubmatch(body); title != nil {
		c.collect("message", string(title[1]))
	}
	c.message = c.join("message", "error", "errors", "error_description", "detail", "msg", "loc", "raw")
	c.text = strings.ToLower(c.message + " " + c.join("code", "type", "status", "error_code", "reason", "param"))
	return c
}

func (c *Complaint) collect(name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range slices.Sorted(maps.Keys(value)) {
			if member != "input" { // an echo of the request
				c.collect(member, value[member])
			}
		}
	case []any:
		for _, element := range value {
			c.collect(name, element)
		}
	case string:
		c.fields[name] = append(c.fields[name], value)
	case float64:
		c.fields[name] = append(c.fields[name], strconv.FormatFloat(value, 'f', -1, 64))
	}
}

func (c *Complaint) join(names ...string) string {
	var values []string
	for _, name := range names {
		values = append(values, c.fields[name]...)
	}
	return strings.Join(values, " ")
}

func (c *Complaint) field(name string) string {
	if values := c.fields[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Error leaves out the server's words, which may hold a key. Conn.Explain gives them.
func (c *Complaint) Error() string { return "the server answered " + strconv.Itoa(c.status) }

// Final reports whether the server has turned the request down for good.
func (c *Complaint) Final() bool { return !c.transient() }

func (c *Complaint) says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(c.text, phrase) })
}

// names reports whether word stands in the error as a whole identifier.
func (c *Complaint) names(word string) bool {
	apart := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return slices.Contains(strings.FieldsFunc(c.text, apart), strings.ToLower(word))
}

// negotiable reports whether a different request might be accepted.
func (c *Complaint) negotiable() bool {
	switch c.status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return !c.throttled() && !c.spent() && !c.says("tool_use_failed")
	case http.StatusNotFound:
		return c.says("image") // OpenRouter has no route that takes one
	case 0, http.StatusInternalServerError:
		// Local servers answer so when a chat template rejects a value, but also when
		// they cannot parse the model's words, which they then quote.
		return c.says("support", "template", "jinja", "invalid_request") && !c.says("parsing", "failed to parse")
	}
	return false
}

func (c *Complaint) throttled() bool {
	return c.status == http.StatusTooManyRequests || c.says("rate_limit", "rate limit")
}

// spent goes by codes, since brief throttles speak of quotas and billing too.
func (c *Complaint) spent() bool {
	return c.status == http.StatusPaymentRequired ||
		c.status == http.StatusTooManyRequests && c.header.Get("X-Should-Retry") == "false" ||
		c.says("insufficient_quota", "credit_balance_exhausted", "spend_limit_", "usage_limit_reached", "usage_not_included", "credit balance is too low") ||
		strings.Contains(c.join("quotaId"), "PerDay") || slices.Contains(c.fields["quotaValue"], "0") ||
		c.fields["quotaId"] != nil && c.says("limit: 0")
}

func (c *Complaint) overflows() bool {
	return !c.throttled() && (c.status == http.StatusRequestEntityTooLarge || c.says(
		"context_length_exceeded", "context_window_exceeded", "exceed_context_size", "request_too_large",
		"exceeds the context", "exceed context limit", "exceeds the available context", "maximum context length",
		"longer than the context length", "context window limit", "prompt is too long", "prompt too long",
		"reduce the length of the messages", "maximum prompt length", "maximum model length",
	) || c.says("input token count") && c.says("exceeds the maximum"))
}

func (c *Complaint) unauthorized() bool {
	return c.status == http.StatusUnauthorized || c.says("api_key_invalid", "invalid_api_key", "incorrect api key", "authentication_error") ||
		c.status == http.StatusForbidden && c.says("key", "token", "auth", "credential")
}

func (c *Complaint) unknownModel() bool {
	return c.says("model_not_found", "not a valid model", "invalid model", "unknown model", "no such model", "model not exist", "model is not supported") ||
		c.says("model") && (c.status == http.StatusNotFound && !c.says("/models") || c.says("not found", "does not exist"))
}

func (c *Complaint) transient() bool {
	if verdict := c.header.Get("X-Should-Retry"); verdict != "" {
		return verdict == "true"
	}
	switch c.status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	case 0:
		return c.says("tool_use_failed") || !c.says("invalid_request", "invalid_prompt", "permission_error")
	}
	return c.status >= http.StatusInternalServerError || c.says("tool_use_failed")
}

// window returns the context window that an overflow states, or zero.
func (c *Complaint) window() int {
	stated := regexp.MustCompile(`(?:context length (?:is|of)|prompt length is|model length of|tokens allowed|window limit|context size|tokens >) (?:only )?\(?(\d+)`)
	size := c.field("n_ctx")
	if match := stated.FindStringSubmatch(c.text); size == "" && match != nil {
		size = match[1]
	}
	window, _ := strconv.Atoi(size)
	return window
}

// wait returns the delay that the server asked for, or zero.
func (c *Complaint) wait() time.Duration {
	after := c.header.Get("Retry-After")
	for _, text := range []string{c.header.Get("Retry-After-Ms") + "ms", after + "s", c.field("retryDelay")} {
		if wait, err := time.ParseDuration(text); err == nil {
			return max(wait, 0)
		}
	}
	if at, err := http.ParseTime(after); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
