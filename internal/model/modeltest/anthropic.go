package modeltest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// messages is Anthropic Messages. A signature holds only for the system prompt,
// tools and messages that came before its block.
type messages struct{}

const thinking = "我想想"

func (messages) authorized(r *http.Request) bool {
	return r.Header.Get("X-Api-Key") == Key && r.Header.Get("Anthropic-Version") != ""
}

func (messages) reasoning(req *Request) string { return thinking + req.digest }

func (messages) refuse(w http.ResponseWriter, r *refusal) {
	status, kind, message := r.status, "invalid_request_error", r.message
	switch r.code {
	case "invalid_api_key":
		kind, message = "authentication_error", "invalid x-api-key"
	case "model_not_found":
		kind, message = "not_found_error", "model: "+strings.Split(message, "`")[1]
	case "context_length_exceeded":
		message = "prompt is too long: 210000 tokens > 200000 maximum"
	case "rate_limit_exceeded":
		kind = "rate_limit_error"
	case "insufficient_quota":
		status, message = http.StatusBadRequest, "Your credit balance is too low to access the Anthropic API."
	case "server_error":
		status, kind = 529, "overloaded_error"
	}
	writeJSON(w, status, object{"type": "error", "error": object{"type": kind, "message": message}})
}

type messagesRequest struct {
	Model     string
	Stream    bool
	MaxTokens int `json:"max_tokens"`
	System    content
	Tools     []struct {
		Name   string
		Schema object `json:"input_schema"`
	}
	Messages []struct {
		Role    string
		Content content
	}
}

func (a messages) read(body []byte) (*Request, error) {
	var in messagesRequest
	if err := json.Unmarshal(body, &in); err != nil {
		return nil, err
	}
	if !in.Stream || in.MaxTokens <= 0 {
		return nil, errors.New("want a stream, and max_tokens")
	}
	system, err := in.System.entry("system", "text", "")
	if err != nil {
		return nil, err
	}
	req := &Request{api: "messages", Model: in.Model, System: system.text}
	for _, t := range in.Tools {
		if err := anthropicRules().check(t.Name, t.Schema); err != nil {
			return nil, err
		}
		req.Tools = append(req.Tools, t.Name)
	}
	bind := func(more ...any) {
		req.digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Append([]byte(req.digest), more...)))
	}
	bind(in.Model, in.System, in.Tools)
	for i, m := range in.Messages {
		if m.Role != []string{"user", "assistant"}[i%2] || len(m.Content) == 0 {
			return nil, fmt.Errorf("messages.%d: roles must alternate, and content must not be empty", i)
		}
		if err := a.readMessage(req, m.Role, m.Content); err != nil {
			return nil, fmt.Errorf("messages.%d: %w", i, err)
		}
		bind(m)
	}
	return req, nil
}

func (messages) readMessage(req *Request, role string, blocks content) error {
	var plain content
	var own entry
	for _, b := range blocks {
		switch b.Type {
		case "thinking":
			if b.Signature != req.digest {
				return &refusal{http.StatusBadRequest, "invalid_signature", "Invalid `signature` in `thinking` block. The block is bound to a different conversation."}
			}
			own.reasoning = b.Thinking + b.Signature
		case "tool_use":
			if !matches(`^[a-zA-Z0-9_-]+$`, b.ID) || b.Input == nil {
				return fmt.Errorf("the call %q is malformed", b.ID)
			}
			own.calls = append(own.calls, b.ID)
		case "tool_result":
			result, err := b.Content.entry("tool", "text", "image")
			if len(plain) > 0 || err != nil {
				return cmp.Or(err, errors.New("tool_result blocks must come first"))
			}
			if result.answers = b.ToolUseID; b.IsError { // as the other APIs spell it, for scripts
				result.text = "Error: " + result.text
			}
			req.entries = append(req.entries, result)
		default:
			if b.Type == "text" && strings.TrimSpace(b.Text) == "" {
				return errors.New("text content blocks must contain non-whitespace text")
			}
			plain = append(plain, b)
		}
	}
	e, err := plain.entry(role, "text", "image")
	if e.calls, e.reasoning = own.calls, own.reasoning; role == "assistant" || len(plain) > 0 {
		req.entries = append(req.entries, e)
	}
	return err
}

func (messages) write(s *stream, req *Request, r reply) {
	at := -1
	delta := func(kind, name string, values ...string) {
		for _, value := range values {
			s.send(object{"type": "content_block_delta", "index": at, "delta": object{"type": kind, name: value}})
		}
	}
	block := func(start object, fill func()) {
		at++
		s.send(object{"type": "content_block_start", "index": at, "content_block": start})
		fill()
		s.send(object{"type": "content_block_stop", "index": at})
	}
	s.send(object{"type": "message_start", "message": object{"role": "assistant", "content": []object{}, "usage": object{
		"input_tokens": r.tokens - 10, "cache_read_input_tokens": 10, "cache_creation_input_tokens": nil, "output_tokens": 1,
	}}})
	s.send(object{"type": "ping"})
	block(object{"type": "thinking", "thinking": "", "signature": ""}, func() {
		delta("thinking_delta", "thinking", pieces(thinking)...)
		delta("signature_delta", "signature", req.digest)
	})
	block(object{"type": "text", "text": ""}, func() { delta("text_delta", "text", pieces(r.text)...) })
	reason := "end_turn"
	for _, c := range r.calls {
		block(object{"type": "tool_use", "id": c.id, "name": c.name, "input": object{}}, func() {
			if delta("input_json_delta", "partial_json", ""); c.arguments != "{}" {
				delta("input_json_delta", "partial_json", pieces(c.arguments)...)
			}
		})
		reason = "tool_use"
	}
	if s.broken(r.fail, object{"type": "error", "error": object{"type": "overloaded_error", "message": "Overloaded"}}) {
		return
	}
	if r.cutoff {
		reason = "max_tokens"
	}
	s.send(object{"type": "message_delta", "delta": object{"stop_reason": reason, "stop_sequence": nil}, "usage": object{"output_tokens": 20}})
	s.send(object{"type": "message_stop"})
}
