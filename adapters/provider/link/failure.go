package link

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"mirror/domain/model"
	"mirror/domain/plaintext"
)

// fault is a failure that carries no details.
type fault string

func (f fault) Error() string { return string(f) }

const (
	errCut        fault = "the reply was cut off"
	errTooLarge   fault = "the reply is too large"
	errNotAnAPI   fault = "the answer is not from a model API"
	errBadAddress fault = "the base URL is invalid"
	errBrokenKey  fault = "the key cannot go in a header"
	errSameSecret fault = "there is no other secret to try"
)

const (
	longestQuote = 400
	tryAgain     = "Try again, or choose another model with /model."
	checkAddress = "Check the base URL; that of an OpenAI-compatible server usually ends in /v1."
)

// Explain turns an error of this Conn into ctx's error or a *model.Failure.
func (c *Conn) Explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure, ok := errors.AsType[*model.Failure](err); ok {
		return failure
	}
	if complaint, ok := errors.AsType[*Complaint](err); ok {
		return c.explainComplaint(complaint)
	}
	if network, ok := errors.AsType[*url.Error](err); ok {
		return c.explainNetwork(network.Err)
	}
	if stalled, ok := errors.AsType[stall](err); ok {
		return failure(model.Transient, fmt.Sprintf("%s sent nothing for %s.", c.name(), stalled.silence), tryAgain)
	}
	switch known, _ := errors.AsType[fault](err); known {
	case errCut:
		return failure(model.Transient, "The reply from "+c.name()+" was cut off.", tryAgain)
	case errTooLarge:
		cause := fmt.Sprintf("%s sent more than mirror takes: %d MB in one event or %d MB in one reply.", c.name(), largestEvent>>20, largestReply>>20)
		return failure(model.Refused, cause, "Set a lower --max-tokens, or choose another model with /model.")
	case errNotAnAPI:
		return failure(model.Refused, c.name()+" did not answer as a model API.", checkAddress)
	case errBadAddress:
		return failure(model.Refused, "The base URL is not an http:// or https:// address.", "Give one such as http://127.0.0.1:8000/v1.")
	case errBrokenKey:
		return failure(model.Unauthorized, "The key for "+c.name()+" holds a line break or another character that no key has.", c.keyAdvice())
	default:
		return failure(model.Transient, "The reply from "+c.name()+" was garbled: "+c.sentence(err.Error()), tryAgain)
	}
}

func failure(kind model.FailureKind, cause, advice string) *model.Failure {
	return &model.Failure{Kind: kind, Cause: cause, Advice: advice}
}

func (c *Conn) explainNetwork(err error) *model.Failure {
	detail := c.sentence(err.Error())
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failure(model.Refused, "The certificate of "+c.name()+" is not trusted: "+detail, "Check the address, or add its authority to the system's certificates.")
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return failure(model.Refused, c.name()+" does not speak HTTPS.", "Start the base URL with http://.")
	}
	operation, ok := errors.AsType[*net.OpError](err)
	switch {
	case ok && operation.Op == "proxyconnect":
		return failure(model.Unreachable, "Could not connect to the proxy: "+detail, "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.")
	case ok && operation.Op == "dial" && isNearby(c.Endpoint):
		return failure(model.Unreachable, "Could not connect to "+c.name()+": "+detail, "Check that the server is running at that address.")
	case ok && operation.Op == "dial":
		return failure(model.Unreachable, "Could not connect to "+c.name()+": "+detail, "Check the network and the address.")
	}
	return failure(model.Transient, "The connection to "+c.name()+" broke: "+detail, tryAgain)
}

func (c *Conn) explainComplaint(complaint *Complaint) *model.Failure {
	explain := func(kind model.FailureKind, what, advice string) *model.Failure {
		return failure(kind, c.quote(what, complaint), advice)
	}
	switch status := complaint.status; {
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		target, _, _ := strings.Cut(complaint.header.Get("Location"), "?")
		return failure(model.Refused, c.name()+" redirects to "+c.sentence(target), "mirror sends no key or code there unasked; if you trust it, make it the base URL.")
	case complaint.spent():
		return explain(model.QuotaSpent, "has no quota or credit left", quotaAdvice(complaint))
	case complaint.unauthorized():
		return explain(model.Unauthorized, "did not accept the credentials", c.keyAdvice())
	case complaint.overflows():
		overflow := explain(model.Overflow, "cannot fit the conversation in the model's context window", "Run /compact, or start again with /new.")
		overflow.Window = complaint.window()
		return overflow
	case complaint.unknownModel():
		return explain(model.UnknownModel, "does not serve this model", "Choose another with /model; mirror list shows them.")
	case complaint.transient():
		transient := explain(model.Transient, "could not answer", tryAgain)
		transient.RetryAfter = complaint.wait()
		return transient
	case status == http.StatusRequestEntityTooLarge:
		return explain(model.Refused, "allows fewer tokens a minute than this request has", "Set a lower --max-tokens, or run /compact.")
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return explain(model.Refused, "has no such API", checkAddress)
	}
	return explain(model.Refused, "refused the request", "Choose another model with /model, or start again with /new.")
}

func quotaAdvice(complaint *Complaint) string {
	const other = "or choose another provider with /model."
	if seconds, err := strconv.ParseInt(complaint.field("resets_at"), 10, 64); err == nil {
		return "Wait until " + time.Unix(seconds, 0).Format("Mon 2 Jan 15:04 MST") + ", " + other
	}
	if complaint.says("max_tokens") {
		return "Add credit, set a lower --max-tokens, " + other
	}
	return "Add credit or wait for the quota to renew, " + other
}

func (c *Conn) keyAdvice() string {
	switch service := c.Endpoint.Service; {
	case service.Protocol == model.Codex:
		return "Sign in again with /login openai-codex."
	case service.BaseURL == "" || len(service.KeyVars) == 0:
		return "Pass the server's key with --api-key, or name its variable with api_key_env in models.json."
	default:
		return "Check " + strings.Join(service.KeyVars, " or ") + ", or see /login " + service.Name + "."
	}
}

// name is the service's label, or its host where the user chose the address.
func (c *Conn) name() string {
	base, err := url.Parse(strings.TrimSpace(c.Endpoint.BaseURL))
	if err != nil || c.Endpoint.BaseURL == c.Endpoint.Service.BaseURL {
		return c.Endpoint.Service.Label
	}
	return base.Host
}

// quote says what the server did, and then its own words.
func (c *Conn) quote(what string, complaint *Complaint) string {
	if complaint.status != 0 {
		what += fmt.Sprintf(" (HTTP %d)", complaint.status)
	}
	words := cmp.Or(strings.TrimSpace(complaint.message), complaint.join("code", "type"), http.StatusText(complaint.status), "no reason given")
	return c.name() + " " + what + ": " + c.sentence(words)
}

// sentence makes a server's text short, printable and free of the key.
func (c *Conn) sentence(text string) string {
	const shortestKey = 6 // shorter ones are placeholders, and would match ordinary words
	text = plaintext.Line(text)
	if len(c.secret) >= shortestKey {
		text = strings.ReplaceAll(text, c.secret, "[key]")
	}
	if len(text) > longestQuote {
		return strings.ToValidUTF8(text[:longestQuote], "") + "…"
	}
	return strings.TrimRight(text, ". ") + "."
}
