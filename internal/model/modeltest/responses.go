package modeltest

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// responses is OpenAI Responses.
type responses struct{ openAI }

type responsesRequest struct {
	Model, Instructions string
	Stream              bool
	Store               *bool
	Include             []string
	Tools               []struct {
		Type, Name string
		Strict     *bool
		Parameters object
	}
	Input []struct {
		Type, Role, ID, Phase, Arguments string
		Content, Output                  content
		CallID                           string `json:"call_id"`
		Encrypted                        string `json:"encrypted_content"`
	}
}

func (responses) read(body []byte) (*Request, error) {
	var in responsesRequest
	if err := json.Unmarshal(body, &in); err != nil {
		return nil, err
	}
	if !in.Stream || in.Store == nil || *in.Store || !slices.Contains(in.Include, "reasoning.encrypted_content") {
		return nil, errors.New("want a stream with encrypted reasoning, and nothing stored")
	}
	if len(in.Tools) > maxOpenAITools {
		return nil, fmt.Errorf("tools must have at most %d items", maxOpenAITools)
	}
	req := &Request{api: "responses", Model: in.Model, System: in.Instructions}
	for _, t := range in.Tools {
		if t.Type != "function" || t.Strict == nil || *t.Strict {
			return nil, errors.New("a tool must be a function that is not strict")
		}
		if err := openAIRules().check(t.Name, t.Parameters); err != nil {
			return nil, err
		}
		req.Tools = append(req.Tools, t.Name)
	}
	// The items of one reply make one entry.
	assistant := func() *entry {
		if n := len(req.entries); n == 0 || req.entries[n-1].role != "assistant" {
			req.entries = append(req.entries, entry{role: "assistant"})
		}
		return &req.entries[len(req.entries)-1]
	}
	for i, item := range in.Input {
		var e entry
		var err error
		switch {
		case item.Type == "" && item.Role == "assistant":
			return nil, errors.New("the type of the item cannot be determined") // as llama.cpp has it
		case item.Type == "reasoning":
			if item.Encrypted == "" {
				return nil, fmt.Errorf("item %s not found: items are not persisted when store is false", item.ID)
			}
			if i+1 == len(in.Input) || in.Input[i+1].ID == "" {
				return nil, fmt.Errorf("the reasoning item %s was provided without its required following item", item.ID)
			}
			assistant().reasoning = item.Encrypted
		case item.Type == "function_call":
			if item.CallID == "" || !json.Valid([]byte(item.Arguments)) {
				return nil, fmt.Errorf("the call %q is malformed", item.CallID)
			}
			reply := assistant()
			reply.calls = append(reply.calls, item.CallID)
		case item.Role == "assistant":
			if item.ID != "" && item.Phase == "" {
				return nil, fmt.Errorf("the message %s lost its phase", item.ID)
			}
			e, err = item.Content.entry("assistant", "output_text", "")
			assistant().text += e.text
		case item.Type == "function_call_output":
			e, err = item.Output.entry("tool", "input_text", "input_image")
			e.answers = item.CallID
			req.entries = append(req.entries, e)
		default:
			e, err = item.Content.entry(item.Role, "input_text", "input_image")
			req.entries = append(req.entries, e)
		}
		if err != nil {
			return nil, err
		}
	}
	return req, nil
}

func (responses) write(s *stream, _ *Request, r reply) {
	var output []object
	item := func(whole object, deltaType, streamed string) {
		at := len(output)
		whole["id"] = "item_" + rand.Text()
		s.send(object{"type": "response.output_item.added", "output_index": at, "item": object{"id": whole["id"], "type": whole["type"]}})
		for _, piece := range pieces(streamed) {
			s.send(object{"type": deltaType, "output_index": at, "item_id": whole["id"], "delta": piece})
		}
		s.send(object{"type": "response.output_item.done", "output_index": at, "item": whole})
		output = append(output, whole)
	}
	s.send(object{"type": "response.created", "response": object{"status": "in_progress", "error": nil, "usage": nil, "output": []object{}}})
	item(object{"type": "reasoning", "summary": []object{{"type": "summary_text", "text": "我想想"}}, "encrypted_content": r.reasoning},
		"response.reasoning_summary_text.delta", "我想想")
	if r.text != "" {
		text := []object{{"type": "output_text", "text": r.text, "annotations": []object{}}}
		item(object{"type": "message", "role": "assistant", "status": "completed", "phase": "final_answer", "content": text}, "response.output_text.delta", r.text)
	}
	for _, c := range r.calls {
		item(object{"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}, "response.function_call_arguments.delta", c.arguments)
	}
	if s.broken(r.fail, object{"type": "response.failed", "response": object{"error": object{"code": "server_error", "message": "The server had an error."}}}) {
		return
	}
	end, response := "response.completed", object{"output": output, "error": nil, "incomplete_details": nil, "usage": object{
		"input_tokens": r.tokens, "output_tokens": 20, "input_tokens_details": object{"cached_tokens": 10},
	}}
	if r.cutoff {
		end, response["incomplete_details"] = "response.incomplete", object{"reason": "max_output_tokens"}
	}
	s.send(object{"type": end, "response": response})
}
