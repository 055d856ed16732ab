package modeltest

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

const maxOpenAITools = 128

// openAI is what OpenAI's two APIs share.
type openAI struct{}

func (openAI) authorized(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+Key }

func (openAI) reasoning(*Request) string { return "我想想 " + rand.Text() }

func (openAI) refuse(w http.ResponseWriter, r *refusal) {
	writeJSON(w, r.status, object{"error": object{"message": r.message, "type": "invalid_request_error", "param": nil, "code": r.code}})
}

// chat is Chat Completions. Like DeepSeek, it wants its reasoning back.
type chat struct{ openAI }

type chatRequest struct {
	Model         string
	Stream, Store bool
	Options       struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
	Tools []struct {
		Type     string
		Function struct {
			Name       string
			Parameters object
		}
	}
	Messages []struct {
		Role      string
		Content   content
		Reasoning string `json:"reasoning_content"`
		CallID    string `json:"tool_call_id"`
		Calls     []struct {
			ID, Type string
			Function struct{ Name, Arguments string }
			Extra    struct {
				Google struct {
					Signature string `json:"thought_signature"`
				}
			} `json:"extra_content"`
		} `json:"tool_calls"`
	}
}

func (chat) read(body []byte) (*Request, error) {
	var in chatRequest
	if err := json.Unmarshal(body, &in); err != nil {
		return nil, err
	}
	if !in.Stream || !in.Options.Usage || in.Store {
		return nil, errors.New("want a stream with usage, and nothing stored")
	}
	if in.Tools != nil && len(in.Tools) == 0 || len(in.Tools) > maxOpenAITools {
		return nil, fmt.Errorf("tools must have 1 to %d items", maxOpenAITools)
	}
	req, rules := &Request{api: "chat", Model: in.Model}, openAIRules()
	if in.Model == Gemini {
		rules = geminiRules()
	}
	for _, t := range in.Tools {
		if t.Type != "function" {
			return nil, errors.New("a tool's type must be function")
		}
		if err := rules.check(t.Function.Name, t.Function.Parameters); err != nil {
			return nil, err
		}
		req.Tools = append(req.Tools, t.Function.Name)
	}
	for _, m := range in.Messages {
		imageKind := ""
		if m.Role == "user" {
			imageKind = "image_url"
		}
		e, err := m.Content.entry(m.Role, "text", imageKind)
		if err != nil {
			return nil, err
		}
		e.answers, e.reasoning = m.CallID, m.Reasoning
		for _, c := range m.Calls {
			if c.Type != "function" || c.ID == "" || len(c.ID) > 40 || !json.Valid([]byte(c.Function.Arguments)) {
				return nil, fmt.Errorf("the call %q is malformed", c.ID)
			}
			e.calls, e.reasoning = append(e.calls, c.ID), e.reasoning+c.Extra.Google.Signature
		}
		if m.Role == "system" {
			req.System += e.text
		} else {
			req.entries = append(req.entries, e)
		}
	}
	return req, nil
}

func (c chat) write(s *stream, req *Request, r reply) {
	chunk := func(delta object, finish any) {
		s.send(object{"object": "chat.completion.chunk", "usage": nil, "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	delta := func(name string, value any) { chunk(object{name: value}, nil) }
	chunk(object{"role": "assistant", "content": nil}, nil)
	if req.Model != Gemini {
		for _, piece := range pieces(r.reasoning) {
			delta("reasoning_content", piece)
		}
	}
	for _, piece := range pieces(r.text) {
		delta("content", piece)
	}
	finish := "stop"
	if req.Model == Gemini {
		c.wholeCalls(r, delta)
	} else if len(r.calls) > 0 {
		c.splitCalls(r, delta)
		finish = "tool_calls"
	}
	if s.broken(r.fail, object{"error": object{"type": "server_error", "message": "The server had an error."}}) {
		return
	}
	if r.cutoff {
		finish = "length"
	}
	chunk(object{}, finish)
	s.send(object{"choices": []object{}, "usage": object{
		"prompt_tokens": r.tokens, "completion_tokens": 20, "prompt_tokens_details": object{"cached_tokens": 10},
	}})
	s.raw("", "[DONE]")
}

// wholeCalls sends each call in one piece with no index, and signs the first.
func (chat) wholeCalls(r reply, delta func(string, any)) {
	for i, c := range r.calls {
		item := object{"id": c.id, "type": "function", "function": object{"name": c.name, "arguments": c.arguments}}
		if i == 0 {
			item["extra_content"] = object{"google": object{"thought_signature": r.reasoning}}
		}
		delta("tool_calls", []object{item})
	}
}

// splitCalls sends the pieces of all calls in turn, with the empty ids that Qwen gives them.
func (chat) splitCalls(r reply, delta func(string, any)) {
	rest := make([][]string, len(r.calls))
	for i, c := range r.calls {
		rest[i] = pieces(c.arguments)
		delta("tool_calls", []object{{"index": i, "id": c.id, "type": "function", "function": object{"name": c.name, "arguments": ""}}})
	}
	for more := true; more; {
		more = false
		for i, left := range rest {
			if len(left) > 0 {
				delta("tool_calls", []object{{"index": i, "id": "", "function": object{"arguments": left[0]}}})
				rest[i], more = left[1:], true
			}
		}
	}
}
