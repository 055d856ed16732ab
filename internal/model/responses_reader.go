package model

import (
	"io"

	"github.com/patchbay/patchbay/internal/rawjson"
)

type responsesEvent struct {
	Type     string        `json:"type"`
	Delta    rawjson.Value `json:"delta"`
	Item     rawjson.Value `json:"item"`
	Response struct {
		Output     []rawjson.Value `json:"output"`
		Error      rawjson.Value   `json:"error"`
		Incomplete struct {
			Reason string `json:"reason"`
		} `json:"incomplete_details"`
		Usage struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Details struct {
				Cached int `json:"cached_tokens"`
			} `json:"input_tokens_details"`
		} `json:"usage"`
	} `json:"response"`
}

type responsesReader struct {
	emit     func(Delta)
	streamed bool // some text has been emitted
	items    []rawjson.Value
	done     *Reply
}

func (r *responsesReader) event(data []byte) error {
	if string(data) == "[DONE]" { // from proxies
		return io.EOF
	}
	var e responsesEvent
	if err := rawjson.Decode(data, &e); err != nil {
		return err
	}
	switch e.Type {
	case "response.output_text.delta", "response.refusal.delta":
		r.streamed = true
		r.emit(Delta{Text: rawjson.Unquote(e.Delta)})
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.emit(Delta{Thought: rawjson.Unquote(e.Delta)})
	case "response.output_item.done":
		if e.Item != nil {
			r.items = append(r.items, e.Item)
		}
	case "response.failed":
		return streamFailure(e.Response.Error)
	case "error":
		return streamFailure(data)
	case "response.completed", "response.incomplete":
		if len(e.Response.Output) > len(r.items) { // an item that was cut short has no event of its own
			r.items = append(r.items, e.Response.Output[len(r.items):]...)
		}
		u := e.Response.Usage
		r.done = &Reply{Message: r.message(), Stop: Finished, Usage: Usage{Input: u.Input, Cached: u.Details.Cached, Output: u.Output}}
		if e.Response.Incomplete.Reason == "content_filter" {
			r.done.Stop = Filtered
		} else if e.Type == "response.incomplete" {
			r.done.Stop = Truncated
		}
		if !r.streamed && r.done.Text != "" {
			r.emit(Delta{Text: r.done.Text})
		}
		return io.EOF
	}
	return nil
}

func (r *responsesReader) message() Message {
	var m Message
	followed := 0 // the API refuses reasoning that no other item follows
	for i, encoded := range r.items {
		item := rawjson.AsObject(encoded)
		switch item.Text("type") {
		case "reasoning":
			continue
		case "message":
			for _, part := range rawjson.AsArray(item.Get("content")) {
				part := rawjson.AsObject(part)
				m.Text += part.Text("text") + part.Text("refusal")
			}
		case "function_call":
			call := Call{ID: item.Text("call_id"), Name: item.Text("name"), Arguments: item.Text("arguments")}
			if args := replayable(call.Arguments); args != call.Arguments {
				r.items[i] = item.WithText("arguments", args).Value()
			}
			m.Calls = append(m.Calls, call)
		}
		followed = i + 1
	}
	m.Native = &Native{Items: r.items[:followed]}
	return m
}

func (r *responsesReader) reply() *Reply { return r.done }
