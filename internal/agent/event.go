package agent

import (
	"github.com/patchbay/patchbay/internal/conversation"
	"github.com/patchbay/patchbay/internal/model"
)

// An Event is one thing that happened in the loop. Its JSON is what --json prints.
type Event struct {
	Type EventType `json:"type"`
	// Step counts the model's replies to this question, from 1.
	Step int    `json:"step,omitzero"`
	Text string `json:"text,omitzero"`
	// Name is that of the model or the tool.
	Name string `json:"name,omitzero"`

	CallID    string `json:"call_id,omitzero"`
	Arguments string `json:"arguments,omitzero"`
	Failed    bool   `json:"failed,omitzero"`

	Messages int `json:"messages,omitzero"`
	Tools    int `json:"tools,omitzero"`
	Calls    int `json:"calls,omitzero"`
	Images   int `json:"images,omitzero"`

	Stop     model.Stop            `json:"stop,omitzero"`
	Usage    model.Usage           `json:"usage,omitzero"`
	Duration conversation.Duration `json:"ms,omitzero"`

	Conversation string `json:"conversation,omitzero"`
}

// An EventType says what happened, and so which fields of an [Event] are set.
type EventType string

// The types of event.
const (
	Request  EventType = "request"  // the model is asked: Name, Messages, Tools
	Text     EventType = "text"     // a piece of its reply: Text
	Thought  EventType = "thought"  // a piece of its reasoning: Text
	Retry    EventType = "retry"    // the pieces so far are void: Text says why
	Reply    EventType = "reply"    // the whole reply: Text, Calls, Stop, Usage, Duration
	Call     EventType = "call"     // a call starts: CallID, Name, Arguments
	Progress EventType = "progress" // its server says how far it is: CallID, Name, Text
	Result   EventType = "result"   // it ends: CallID, Name, Arguments, Text, Images, Failed, Duration
	Notice   EventType = "notice"   // something that the user should know: Text
	Done     EventType = "done"     // the last event: the answer's Text, all Usage and Duration, Conversation
	Failure  EventType = "error"    // the last event in place of Done: Text says why
)
