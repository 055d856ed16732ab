package model

import (
	"github.com/patchbay/patchbay/internal/rawjson"
)

// chatAPI is OpenAI Chat Completions, as OpenAI and those who follow it speak it.
type chatAPI struct{}

func (chatAPI) path() string { return "chat/completions" }

func (chatAPI) tool(name, description string, schema rawjson.Value) rawjson.Value {
	function := rawjson.Object{}.WithText("name", name).WithText("description", description).With("parameters", schema)
	return typed("function").With("function", function.Value()).Value()
}

func (a chatAPI) body(e Endpoint, req Request, tools []rawjson.Value) rawjson.Object {
	body := rawjson.Object{}.WithText("model", e.Name).With("stream", rawjson.Of(true)).
		With("stream_options", rawjson.Value(`{"include_usage":true}`))
	limit := "max_tokens"
	if sameOrigin(e.BaseURL, openAIURL) { // others store nothing, and some refuse these names
		body, limit = body.With("store", rawjson.Of(false)), "max_completion_tokens"
	}
	if req.MaxTokens > 0 {
		body = body.With(limit, rawjson.Of(req.MaxTokens))
	}
	if len(tools) > 0 {
		body = body.With("tools", rawjson.Array(tools...))
	}
	return body.With("messages", rawjson.Array(a.messages(req)...))
}

func (a chatAPI) messages(req Request) []rawjson.Value {
	var out []rawjson.Value
	if req.System != "" {
		out = append(out, from("system").WithText("content", req.System).Value())
	}
	ids := callIDs{}
	var images []Image
	for i, m := range req.Messages {
		ids.note(m)
		switch {
		case m.Native != nil:
			out = append(out, m.Native.Items...)
		case m.Role == FromModel:
			calls := make([]rawjson.Value, len(m.Calls))
			for j, call := range m.Calls {
				calls[j] = a.call(ids[call.ID], call).Value()
			}
			out = append(out, a.assistant(m.Text, calls).Value())
		case m.Role == FromUser:
			out = append(out, a.user(m.Text, m.Images))
		default:
			out = append(out, from(FromTool).WithText("tool_call_id", ids[m.CallID]).WithText("content", resultText(m)).Value())
			// A tool message holds only text, so images follow the step's last result.
			images = append(images, m.Images...)
			if last := i+1 == len(req.Messages) || req.Messages[i+1].Role != FromTool; last && images != nil {
				out, images = append(out, a.user("These images are from the tool results above.", images)), nil
			}
		}
	}
	return out
}

func (chatAPI) user(text string, images []Image) rawjson.Value {
	if len(images) == 0 {
		return from(FromUser).WithText("content", text).Value()
	}
	parts := []rawjson.Value{typed("text").WithText("text", text).Value()}
	for _, image := range images {
		parts = append(parts, typed("image_url").With("image_url", rawjson.Object{}.With("url", image.url()).Value()).Value())
	}
	return from(FromUser).With("content", rawjson.Array(parts...)).Value()
}

func (chatAPI) assistant(text string, calls []rawjson.Value) rawjson.Object {
	m := from(FromModel).WithText("content", text)
	if len(calls) > 0 {
		m = m.With("tool_calls", rawjson.Array(calls...))
	}
	return m
}

func (chatAPI) call(id string, call Call) rawjson.Object {
	function := rawjson.Object{}.WithText("name", call.Name).WithText("arguments", replayable(call.Arguments))
	return typed("function").WithText("id", id).With("function", function.Value())
}

func (chatAPI) reader(emit func(Delta)) reader { return &chatReader{emit: emit} }
