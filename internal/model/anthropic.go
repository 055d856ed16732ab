package model

import (
	"cmp"
	"errors"
	"io"
	"strings"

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

type messagesEvent struct {
	Type    string         `json:"type"`
	Index   int            `json:"index"`
	Block   rawjson.Object `json:"content_block"`
	Usage   messagesUsage  `json:"usage"`
	Message struct {
		Usage messagesUsage `json:"usage"`
	} `json:"message"`
	Delta struct {
		Text       string `json:"text"`
		Thinking   string `json:"thinking"`
		JSON       string `json:"partial_json"`
		Signature  string `json:"signature"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
}

type messagesUsage struct {
	Fresh   int `json:"input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Output  int `json:"output_tokens"`
}

// A block is one part of a reply: its opening, and what was streamed into it.
type block struct {
	start     rawjson.Object
	content   strings.Builder
	signature string
}

type messagesReader struct {
	emit    func(Delta)
	blocks  []*block
	byIndex map[int]*block
	usage   messagesUsage
	reason  string
	done    bool
}

func (r *messagesReader) event(data []byte) error {
	var e messagesEvent
	if err := rawjson.Decode(data, &e); err != nil {
		return err
	}
	switch e.Type {
	case "message_start":
		r.usage = e.Message.Usage
	case "content_block_start":
		b := &block{start: e.Block}
		r.blocks, r.byIndex[e.Index] = append(r.blocks, b), b
		r.add(b, Delta{Text: e.Block.Text("text"), Thought: e.Block.Text("thinking")})
	case "content_block_delta":
		b := r.byIndex[e.Index]
		if b == nil {
			return errors.New("a delta came before its block")
		}
		r.add(b, Delta{Text: e.Delta.Text, Thought: e.Delta.Thinking})
		b.content.WriteString(e.Delta.JSON)
		b.signature += e.Delta.Signature
	case "message_delta": // its counts are totals, but it may leave some out
		u, old := e.Usage, r.usage
		r.usage = messagesUsage{cmp.Or(u.Fresh, old.Fresh), cmp.Or(u.Written, old.Written), cmp.Or(u.Read, old.Read), cmp.Or(u.Output, old.Output)}
		r.reason = cmp.Or(e.Delta.StopReason, r.reason)
	case "message_stop":
		r.done = true
		return io.EOF
	case "error":
		return streamFailure(data)
	}
	return nil
}

func (r *messagesReader) add(b *block, d Delta) {
	if d != (Delta{}) {
		b.content.WriteString(d.Text + d.Thought)
		r.emit(d)
	}
}

func (r *messagesReader) reply() *Reply {
	if !r.done {
		return nil
	}
	u := r.usage
	reply := &Reply{Message: Message{Native: &Native{}}, Stop: Finished, Usage: Usage{Input: u.Fresh + u.Written + u.Read, Cached: u.Read, Output: u.Output}}
	switch r.reason {
	case "max_tokens", "model_context_window_exceeded":
		reply.Stop = Truncated
	case "refusal":
		reply.Stop = Filtered
	}
	for _, b := range r.blocks {
		item, content := b.start, b.content.String()
		switch item.Text("type") {
		case "text":
			if reply.Text += content; blank(content) {
				continue // the API sends blank blocks, but does not take them
			}
			item = item.WithText("text", content)
		case "thinking":
			item = item.WithText("thinking", content).WithText("signature", cmp.Or(b.signature, item.Text("signature")))
		case "tool_use":
			if whole := item.Object("input"); content == "" && len(whole) > 0 {
				content = string(whole.Value())
			}
			reply.Calls = append(reply.Calls, Call{ID: item.Text("id"), Name: item.Text("name"), Arguments: content})
			item = item.With("input", rawjson.Value(replayable(content)))
		}
		reply.Native.Items = append(reply.Native.Items, item.Value())
	}
	return reply
}
