package model

import (
	"cmp"
	"crypto/rand"
	"io"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

type chatChunk struct {
	Error   rawjson.Value `json:"error"`
	Choices []struct {
		Delta        chatDelta `json:"delta"`
		FinishReason string    `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
}

type chatDelta struct {
	Content          string          `json:"content"`
	Refusal          string          `json:"refusal"`
	ReasoningContent *string         `json:"reasoning_content"` // DeepSeek, Qwen and llama.cpp
	Reasoning        *string         `json:"reasoning"`         // Ollama and OpenRouter
	ReasoningDetails []rawjson.Value `json:"reasoning_details"` // OpenRouter
	Calls            []chatCallDelta `json:"tool_calls"`
}

type chatCallDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string        `json:"name"`
		Arguments rawjson.Value `json:"arguments"`
	} `json:"function"`
	Extra rawjson.Object `json:"extra_content"` // Gemini's thought signature
}

type chatCall struct {
	index     int
	id, name  string
	arguments strings.Builder
	extra     rawjson.Object
}

type chatReader struct {
	emit          func(Delta)
	text, thought strings.Builder
	thoughtKey    string // the name under which the server sent its reasoning, and wants it back
	details       []rawjson.Value
	calls         []*chatCall
	stop          Stop
	usage         Usage
}

func (r *chatReader) event(data []byte) error {
	if string(data) == "[DONE]" {
		r.stop = cmp.Or(r.stop, Finished)
		return io.EOF
	}
	var chunk chatChunk
	if err := rawjson.Decode(data, &chunk); err != nil {
		return err
	}
	if chunk.Error != nil && chunk.Error.Kind() != 'n' {
		return streamFailure(data)
	}
	if u := chunk.Usage; u != nil {
		r.usage = Usage{Input: u.Input, Cached: u.Details.Cached, Output: u.Output}
	}
	for _, choice := range chunk.Choices {
		r.delta(choice.Delta)
		switch choice.FinishReason {
		case "":
		case "length":
			r.stop = Truncated
		case "content_filter":
			r.stop = Filtered
		default: // Ollama and Gemini say "stop" after calls too
			r.stop = Finished
		}
	}
	return nil
}

func (r *chatReader) delta(d chatDelta) {
	if thought := cmp.Or(d.ReasoningContent, d.Reasoning); thought != nil {
		if r.thoughtKey = "reasoning"; d.ReasoningContent != nil {
			r.thoughtKey = "reasoning_content"
		}
		if *thought != "" {
			r.thought.WriteString(*thought)
			r.emit(Delta{Thought: *thought})
		}
	}
	r.details = append(r.details, d.ReasoningDetails...)
	if text := d.Content + d.Refusal; text != "" {
		r.text.WriteString(text)
		r.emit(Delta{Text: text})
	}
	for _, part := range d.Calls {
		call := r.callFor(part)
		call.id, call.name = cmp.Or(call.id, part.ID), cmp.Or(call.name, part.Function.Name)
		if args := part.Function.Arguments; args.Kind() == '"' || args.Kind() == '{' {
			call.arguments.WriteString(rawjson.Plain(args))
		}
		if part.Extra != nil {
			call.extra = part.Extra
		}
	}
}

// callFor finds the call that part continues, or starts one. OpenAI keys parts by
// index. Gemini gives no index and Ollama has given all calls the same, so there
// a new id, or a name after whole arguments, starts a call.
func (r *chatReader) callFor(part chatCallDelta) *chatCall {
	for _, call := range slices.Backward(r.calls) {
		if part.Index != nil && *part.Index != call.index {
			continue
		}
		newID := part.ID != "" && call.id != "" && part.ID != call.id
		newArguments := len(part.Function.Arguments) > len(`""`)
		if part.Function.Name == "" || !newID && (!newArguments || !rawjson.Value(call.arguments.String()).IsValid()) {
			return call
		}
		break
	}
	call := &chatCall{}
	if part.Index != nil {
		call.index = *part.Index
	}
	r.calls = append(r.calls, call)
	return call
}

func (r *chatReader) reply() *Reply {
	if r.stop == "" {
		return nil
	}
	reply := &Reply{Message: Message{Text: r.text.String()}, Stop: r.stop, Usage: r.usage}
	var encoded []rawjson.Value
	for _, c := range r.calls {
		call := Call{ID: c.id, Name: c.name, Arguments: c.arguments.String()}
		if call.ID == "" || slices.ContainsFunc(reply.Calls, func(other Call) bool { return other.ID == call.ID }) {
			call.ID = "call_" + rand.Text()
		}
		item := chatAPI{}.call(call.ID, call)
		if c.extra != nil {
			item = item.With("extra_content", c.extra.Value())
		}
		reply.Calls, encoded = append(reply.Calls, call), append(encoded, item.Value())
	}
	native := chatAPI{}.assistant(reply.Text, encoded)
	if r.thoughtKey != "" {
		native = native.WithText(r.thoughtKey, r.thought.String())
	}
	if len(r.details) > 0 {
		native = native.With("reasoning_details", rawjson.Array(r.details...))
	}
	reply.Native = &Native{Items: []rawjson.Value{native.Value()}}
	return reply
}
