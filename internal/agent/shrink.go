package agent

import (
	"context"
	"fmt"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	// bytesPerToken is about right for JSON, code and Chinese, and cautious for English.
	bytesPerToken  = 3
	tokensPerImage = 1500
	keptChars      = 200 // of a result that shrinks
	// minShrinkable is a size in tokens above that of what replaces a result.
	minShrinkable = 300
	// referencePageChars is small, as a reference is read into a context that has been full.
	referencePageChars = 4000
	// smallestContext is Ollama's default, in tokens.
	smallestContext = 4096
)

func estimate(req model.Request) int {
	size := len(req.System)
	for _, t := range req.Tools {
		size += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	tokens := size / bytesPerToken
	for _, m := range req.Messages {
		tokens += estimateMessage(m)
	}
	return tokens
}

func estimateMessage(m model.Message) int {
	size := len(m.Text)
	for _, c := range m.Calls {
		size += len(c.Name) + len(c.Arguments)
	}
	return size/bytesPerToken + len(m.Images)*tokensPerImage
}

// overflows reports whether req leaves too little of a stated context for a reply.
func (t *turn) overflows(req model.Request) bool {
	size := t.Limits.ContextTokens
	return size > 0 && estimate(req) > size*4/5
}

// noticeCut tells the user if the endpoint read far less than req holds. Ollama
// cuts a prompt that is longer than its context, and only this count shows it.
func (t *turn) noticeCut(req model.Request, used model.Usage) {
	sent := estimate(req)
	for _, m := range req.Messages {
		sent -= len(m.Images) * tokensPerImage // an image may cost next to nothing
	}
	if !t.toldOfCut && used.Input > 0 && sent > smallestContext && used.Input < sent*2/5 {
		t.toldOfCut = true
		t.notify("the model read only %d of about %d tokens, so its server seems to have cut the prompt. "+
			"Give it a larger context (OLLAMA_CONTEXT_LENGTH for Ollama), and set context_tokens under [model] to that size", used.Input, sent)
	}
}

// shrink replaces the older half of the tool results, by size, with references,
// and reports whether there were any. Each use costs the provider's cache, so it
// frees much at once. The saved conversation keeps the results whole.
func (t *turn) shrink(ctx context.Context) bool {
	var candidates []int
	total := 0
	entries := t.conversation.Entries
	for i, e := range entries {
		if e.Message.Role == model.FromModel && len(candidates) > 0 && t.isLastReply(i) {
			break // results that the model has not read go last
		}
		if _, done := t.shrunk[i]; !done && e.Message.Role == model.FromTool && estimateMessage(e.Message) > minShrinkable {
			candidates, total = append(candidates, i), total+estimateMessage(e.Message)
		}
	}
	count := 0
	for freed := 0; freed*2 < total; count++ {
		m := entries[candidates[count]].Message
		t.shrunk[candidates[count]] = t.reference(ctx, m)
		freed += estimateMessage(m)
	}
	if count > 0 {
		t.notify("the context is full, so %s shrank to references", text.Count(count, "tool result"))
	}
	return count > 0
}

func (t *turn) isLastReply(i int) bool {
	for _, e := range t.conversation.Entries[i+1:] {
		if e.Message.Role != model.FromTool {
			return false
		}
	}
	return true
}

func (t *turn) reference(ctx context.Context, m model.Message) string {
	way := "Call the tool again if you need it."
	if len(m.Images) == 0 && t.tools.has(call.MoreTool) {
		if ref, err := t.Gateway.Pager().Keep(ctx, t.Caller.User, m.Text, referencePageChars); err == nil {
			way = fmt.Sprintf("Read or search it with %s, ref %q.", call.MoreTool, ref)
		}
	}
	return fmt.Sprintf("%s\n[The rest of this result was removed to save room. %s]", text.Clip(m.Text, keptChars), way)
}
