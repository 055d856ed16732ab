package model

import (
	"io"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// responsesAPI is OpenAI Responses, used without state at the provider.
type responsesAPI struct{}

// minOutputTokens is the lowest limit that the API takes.
const minOutputTokens = 16

func (responsesAPI) path() string { return "responses" }

func (responsesAPI) tool(name, description string, schema rawjson.Value) rawjson.Value {
	// Strict, the default, would make the model fill in every optional argument.
	return typed("function").WithText("name", name).WithText("description", description).
		With("parameters", schema).With("strict", rawjson.Of(false)).Value()
}

func (a responsesAPI) body(e Endpoint, req Request, tools []rawjson.Value) rawjson.Object {
	body := rawjson.Object{}.WithText("model", e.Name).With("stream", rawjson.Of(true)).With("store", rawjson.Of(false)).
		With("include", rawjson.Value(`["reasoning.encrypted_content"]`))
	if req.MaxTokens > 0 {
		body = body.With("max_output_tokens", rawjson.Of(max(req.MaxTokens, minOutputTokens)))
	}
	if req.System != "" {
		body = body.WithText("instructions", req.System)
	}
	if len(tools) > 0 {
		body = body.With("tools", rawjson.Array(tools...))
	}
	var input []rawjson.Value
	ids := callIDs{}
	for _, m := range req.Messages {
		ids.note(m)
		switch {
		case m.Native != nil:
			input = append(input, m.Native.Items...)
		case m.Role == FromUser:
			input = append(input, a.message(FromUser).With("content", a.content(m.Text, m.Images)).Value())
		case m.Role == FromTool:
			input = append(input, typed("function_call_output").WithText("call_id", ids[m.CallID]).With("output", a.content(resultText(m), m.Images)).Value())
		default:
			if !blank(m.Text) {
				input = append(input, a.message(FromModel).WithText("content", m.Text).Value())
			}
			for _, call := range m.Calls {
				input = append(input, typed("function_call").WithText("call_id", ids[call.ID]).WithText("name", call.Name).
					WithText("arguments", replayable(call.Arguments)).Value())
			}
		}
	}
	return body.With("input", rawjson.Array(input...))
}

// message states its type, which OpenAI infers and llama.cpp does not.
func (responsesAPI) message(role Role) rawjson.Object { return from(role).WithText("type", "message") }

func (responsesAPI) content(text string, images []Image) rawjson.Value {
	if len(images) == 0 {
		return rawjson.Quote(text)
	}
	parts := []rawjson.Value{typed("input_text").WithText("text", text).Value()}
	for _, image := range images {
		parts = append(parts, typed("input_image").With("image_url", image.url()).WithText("detail", "auto").Value())
	}
	return rawjson.Array(parts...)
}

func (responsesAPI) reader(emit func(Delta)) reader { return &responsesReader{emit: emit} }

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
