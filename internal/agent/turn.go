package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/conversation"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/text"
)

// The limits on one question, unless the config sets others.
const (
	defaultMaxSteps    = 30
	defaultTokenBudget = 2_000_000
)

// A turn is the work on one question.
type turn struct {
	*Agent
	tools     *toolset
	step      int
	failures  map[string]int // how often each call has failed in the same way
	toldOfCut bool

	interrupted atomic.Bool // the user answered a form with Ctrl-C

	spending sync.Mutex // servers may sample in parallel
	spent    model.Usage
}

func (t *turn) answer(ctx context.Context, q Question) (string, error) {
	c := t.Conversation()
	t.answerOpenCalls()
	messages, err := t.compose(ctx, q)
	if err = cmp.Or(t.cancelled(ctx), err); err != nil {
		return "", err
	}
	before := len(c.Entries)
	for _, m := range messages {
		t.add(conversation.Entry{Message: m, Time: time.Now()})
	}
	t.tools = t.toolset(ctx)
	asked := &c.Entries[len(c.Entries)-1]
	question, _, _ := strings.Cut(asked.Message.Text, attachmentTag)
	asked.AddedTools = t.best(ctx, question)
	answer, err := t.loop(ctx)
	if err != nil && len(c.Entries) == before+len(messages) {
		c.Entries = c.Entries[:before] // a question that the model refuses would spoil all later ones
	}
	return answer, err
}

func (t *turn) loop(ctx context.Context) (answer string, err error) {
	maxSteps := cmp.Or(t.Limits.MaxSteps, defaultMaxSteps)
	for {
		t.step++
		reply, err := t.respond(ctx)
		if err != nil {
			return "", err
		}
		if len(reply.Calls) == 0 {
			return reply.Text, incomplete(reply)
		}
		// Calls whose results the model would never see are not run.
		switch {
		case reply.Stop == model.Filtered:
			err = incomplete(reply)
		case t.step >= maxSteps:
			err = stopped("after %s with no answer. Raise --max-steps, or max_steps under [model]", text.Count(t.step, "step"))
		case t.overBudget():
			err = stopped("after %d tokens with no answer. Raise --token-budget, or token_budget under [model]", t.spent.Input+t.spent.Output)
		}
		if err != nil {
			t.skip(reply.Calls, "the work on this question was stopped")
			return "", err
		}
		t.save(ctx) // so that after a crash the calls are known, and not run again
		if err := t.runCalls(ctx, reply.Calls); err != nil {
			return "", err
		}
	}
}

// cancelled returns an error once the user has ended the work.
func (t *turn) cancelled(ctx context.Context) error {
	if t.interrupted.Load() {
		return context.Canceled
	}
	return ctx.Err()
}

func stopped(format string, args ...any) error {
	return fmt.Errorf("stopped "+format, args...)
}

// incomplete says why a last reply is not an answer, or returns nil.
func incomplete(reply *model.Reply) error {
	switch {
	case reply.Stop == model.Truncated:
		return stopped("at the token limit of one reply, so the answer is cut short. Raise --max-tokens, or max_tokens under [model]")
	case reply.Stop == model.Filtered:
		return stopped("by the provider's content filter. Ask in another way")
	case text.OneLine(reply.Text) == "":
		return stopped("with an empty reply from the model. Ask again, or try another model")
	}
	return nil
}

// respond gets the model's next reply, and adds it to the conversation.
func (t *turn) respond(ctx context.Context) (*model.Reply, error) {
	for {
		req := t.request()
		if t.overflows(req) && t.shrink(ctx) {
			continue
		}
		entry := conversation.Entry{Name: t.Model.Endpoint.Name, Time: time.Now()}
		t.show(Event{Type: Request, Step: t.step, Name: entry.Name, Messages: len(req.Messages), Tools: len(req.Tools)})
		var partial []byte
		reply, err := t.Model.Respond(ctx, req, func(d model.Delta) {
			switch partial = append(partial, d.Text...); {
			case d.Retry != "":
				partial = nil
				t.show(Event{Type: Retry, Step: t.step, Text: d.Retry})
			case d.Thought != "":
				t.show(Event{Type: Thought, Step: t.step, Text: d.Thought})
			case d.Text != "":
				t.show(Event{Type: Text, Step: t.step, Text: d.Text})
			}
		})
		entry.Duration = since(entry.Time)
		if fault, ok := errors.AsType[*model.Error](err); ok && fault.Kind == model.ContextFull && t.shrink(ctx) {
			continue
		}
		if err != nil {
			if ctx.Err() != nil && partial != nil { // the user has read this much
				entry.Message = model.Message{Role: model.FromModel, Text: string(partial)}
				t.add(entry)
			}
			return nil, cmp.Or(ctx.Err(), err)
		}
		entry.Message, entry.Usage = reply.Message, reply.Usage
		t.add(entry)
		t.spend(req, reply)
		t.noticeCut(req, reply.Usage)
		t.show(Event{
			Type: Reply, Step: t.step, Name: entry.Name, Text: reply.Text, Calls: len(reply.Calls),
			Stop: reply.Stop, Usage: reply.Usage, Duration: entry.Duration,
		})
		return reply, nil
	}
}

func (t *turn) request() model.Request {
	req := model.Request{System: systemPrompt, Tools: t.tools.offered(t.conversation.Entries), MaxTokens: t.Limits.MaxTokens}
	if t.tools.instructions != "" {
		req.System += "\n\n" + t.tools.instructions
	}
	for i, e := range t.conversation.Entries {
		if reference, ok := t.shrunk[i]; ok {
			e.Message.Text, e.Message.Images = reference, nil
		}
		req.Messages = append(req.Messages, e.Message)
	}
	return req
}

// spend counts a reply against the budget, by estimate if the endpoint gives no count.
func (t *turn) spend(req model.Request, reply *model.Reply) {
	used := reply.Usage
	if used == (model.Usage{}) {
		used = model.Usage{Input: estimate(req), Output: estimateMessage(reply.Message)}
	}
	t.spending.Lock()
	defer t.spending.Unlock()
	t.spent = t.spent.Plus(used)
}

func (t *turn) overBudget() bool {
	t.spending.Lock()
	defer t.spending.Unlock()
	return t.spent.Input+t.spent.Output >= cmp.Or(t.Limits.TokenBudget, defaultTokenBudget)
}
