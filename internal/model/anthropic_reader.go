package model

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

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
