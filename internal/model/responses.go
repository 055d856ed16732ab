package model

import (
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
