package model

import (
	"cmp"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// messagesAPI is Anthropic Messages.
type messagesAPI struct{}

// defaultMaxTokens is sent when the user sets no limit, since this API needs one.
const defaultMaxTokens = 16384

func (messagesAPI) path() string { return "messages" }

func (messagesAPI) tool(name, description string, schema rawjson.Value) rawjson.Value {
	return rawjson.Object{}.WithText("name", name).WithText("description", description).With("input_schema", schema).Value()
}

func (a messagesAPI) body(e Endpoint, req Request, tools []rawjson.Value) rawjson.Object {
	// The mark on the system prompt caches what conversations share. The one on
	// the request caches this conversation so far.
	cache := typed("ephemeral").Value()
	body := rawjson.Object{}.WithText("model", e.Name).With("stream", rawjson.Of(true)).
		With("max_tokens", rawjson.Of(cmp.Or(req.MaxTokens, defaultMaxTokens))).With("cache_control", cache)
	if req.System != "" {
		body = body.With("system", rawjson.Array(typed("text").WithText("text", req.System).With("cache_control", cache).Value()))
	}
	if len(tools) > 0 {
		body = body.With("tools", rawjson.Array(tools...))
	}
	// The API has two sides, so a step's results and any question after them make one message.
	var messages, blocks []rawjson.Value
	ids := callIDs{}
	for i, m := range req.Messages {
		ids.note(m)
		blocks = append(blocks, a.blocks(m, ids)...)
		if i+1 == len(req.Messages) || side(req.Messages[i+1]) != side(m) {
			messages, blocks = append(messages, from(side(m)).With("content", rawjson.Array(blocks...)).Value()), nil
		}
	}
	return body.With("messages", rawjson.Array(messages...))
}

func side(m Message) Role {
	if m.Role == FromTool {
		return FromUser
	}
	return m.Role
}

func (messagesAPI) blocks(m Message, ids callIDs) []rawjson.Value {
	if m.Native != nil {
		return m.Native.Items
	}
	var blocks []rawjson.Value
	if !blank(m.Text) {
		blocks = append(blocks, typed("text").WithText("text", m.Text).Value())
	}
	for _, image := range m.Images {
		source := typed("base64").WithText("media_type", image.MIMEType).WithText("data", image.Base64)
		blocks = append(blocks, typed("image").With("source", source.Value()).Value())
	}
	for _, call := range m.Calls {
		blocks = append(blocks, typed("tool_use").WithText("id", ids[call.ID]).WithText("name", call.Name).
			With("input", rawjson.Value(replayable(call.Arguments))).Value())
	}
	if m.Role == FromTool {
		return []rawjson.Value{typed("tool_result").WithText("tool_use_id", ids[m.CallID]).
			With("content", rawjson.Array(blocks...)).With("is_error", rawjson.Of(m.Failed)).Value()}
	}
	return blocks
}

func (messagesAPI) reader(emit func(Delta)) reader {
	return &messagesReader{emit: emit, byIndex: map[int]*block{}}
}
