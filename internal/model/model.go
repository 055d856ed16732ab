// Package model talks to language models through OpenAI Chat Completions, OpenAI
// Responses and Anthropic Messages, and gives all three one shape.
//
// [Resolve] finds the endpoint that the user means, and [Client.Respond] gets one
// reply from it. The package runs no tool, so it can repeat any request safely.
package model

import (
	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Request is all that a model sees. Nothing is kept at the provider between two.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// MaxTokens bounds the reply. Zero leaves that to the endpoint.
	MaxTokens int
}

// A Tool is offered as its server lists it. The client rewrites it for the
// provider, and returns calls in the tool's own terms.
type Tool struct {
	Name, Description string
	Schema            rawjson.Value
}

// A Role says who a message is from.
type Role string

// Every call in a [FromModel] message must be answered by a [FromTool] message
// before any other follows.
const (
	FromUser  Role = "user"
	FromModel Role = "assistant"
	FromTool  Role = "tool"
)

// A Message is one entry of a conversation. Its JSON form is what is saved.
type Message struct {
	Role   Role    `json:"role"`
	Text   string  `json:"text,omitzero"`
	Images []Image `json:"images,omitzero"`

	// Calls and Native belong to the model's messages.
	Calls  []Call  `json:"calls,omitzero"`
	Native *Native `json:"native,omitzero"`

	// CallID and Failed belong to a tool's.
	CallID string `json:"call_id,omitzero"`
	Failed bool   `json:"failed,omitzero"`
}

// An Image is a PNG, JPEG, GIF or WebP picture.
type Image struct {
	MIMEType string `json:"mime_type"`
	Base64   string `json:"data"`
}

func (i Image) url() rawjson.Value {
	return rawjson.Quote("data:" + i.MIMEType + ";base64," + i.Base64)
}

// A Call is a model's wish to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is the model's text, which need not be valid JSON.
	Arguments string `json:"arguments"`
	// Cut says that the reply reached its token limit inside this call.
	Cut bool `json:"cut,omitzero"`
}

// Native is a reply as its provider wrote it, reasoning and signatures included.
// It goes back unchanged to the model that wrote it, and to no other.
type Native struct {
	Author string          `json:"author"`
	Items  []rawjson.Value `json:"items"`
}

// A Reply is the model's next message.
type Reply struct {
	Message
	Stop  Stop
	Usage Usage
}

// Stop says why a reply ended.
type Stop string

// The reasons for a reply to end.
const (
	Finished  Stop = "finished"  // it answered, or waits for its calls
	Truncated Stop = "truncated" // it ran out of tokens
	Filtered  Stop = "filtered"  // the provider withheld the rest
)

// Usage counts tokens. It is zero if the endpoint does not say.
type Usage struct {
	Input  int `json:"input"`
	Cached int `json:"cached"` // the part of Input that came from the provider's cache
	Output int `json:"output"`
}

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{Input: u.Input + v.Input, Cached: u.Cached + v.Cached, Output: u.Output + v.Output}
}

// A Delta is news of a reply that is under way. One of its fields is set.
type Delta struct {
	Text    string
	Thought string
	// Retry says why the request is being sent again. Earlier deltas are void.
	Retry string
}
