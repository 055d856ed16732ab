package agent

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/conversation"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/wire"
)

const (
	maxParallel = 32
	maxRepeats  = 3 // of one call that fails in one way
)

// waysOn follows the refusal of a call that nobody could be asked about.
const waysOn = "With no terminal to ask on, the user can also run again with --yes, allow the tool in [[rules]], " +
	"or, if it only reads, list it in its server's read_tools."

// runCalls adds a result for every call, in order. Neighbouring reads run at
// once. Any other call runs alone, after those before it.
func (t *turn) runCalls(ctx context.Context, calls []model.Call) error {
	var repeated error
	for len(calls) > 0 && t.cancelled(ctx) == nil {
		n := 1
		for t.tools.reads(calls[0].Name) && n < len(calls) && t.tools.reads(calls[n].Name) {
			n++
		}
		results := make([]conversation.Entry, n)
		var group errgroup.Group
		group.SetLimit(maxParallel)
		for i, c := range calls[:n] {
			group.Go(func() error {
				results[i] = t.runCall(ctx, c)
				return nil
			})
		}
		_ = group.Wait()
		for i, result := range results {
			t.add(result)
			repeated = cmp.Or(repeated, t.checkProgress(calls[i], result.Message))
		}
		t.save(ctx)
		calls = calls[n:]
	}
	t.skip(calls, "the user cancelled")
	return cmp.Or(t.cancelled(ctx), repeated)
}

// skip answers calls without running them.
func (t *turn) skip(calls []model.Call, why string) {
	for _, c := range calls {
		t.add(failure(c, "This call was not run: "+why+"."))
	}
}

func failure(c model.Call, why string) conversation.Entry {
	return conversation.Entry{Name: c.Name, Time: time.Now(), Message: model.Message{Role: model.FromTool, CallID: c.ID, Text: why, Failed: true}}
}

// runCall turns whatever goes wrong into a result, so that the model can correct itself.
func (t *turn) runCall(ctx context.Context, c model.Call) conversation.Entry {
	event := Event{Type: Call, Step: t.step, CallID: c.ID, Name: c.Name, Arguments: c.Arguments}
	t.show(event)
	entry := failure(c, "")
	switch result, err := t.invoke(ctx, c); {
	case err == nil:
		entry.Message, entry.AddedTools = resultMessage(c.ID, result), found(c, result)
	case ctx.Err() != nil:
		entry.Message.Text = "The user cancelled this call. It may or may not have taken effect."
	case call.KindOf(err) == call.Unconfirmed:
		entry.Message.Text = err.Error() + " " + waysOn
	default:
		entry.Message.Text = err.Error()
	}
	entry.Duration = since(entry.Time)
	m := entry.Message
	event.Type, event.Text, event.Images, event.Failed, event.Duration = Result, m.Text, len(m.Images), m.Failed, entry.Duration
	t.show(event)
	return entry
}

func (t *turn) invoke(ctx context.Context, c model.Call) (call.Result, error) {
	if c.Cut {
		return nil, call.Errorf(call.Invalid, "The reply reached its token limit in the middle of this call, so it was not run. Send less in one call.")
	}
	args := rawjson.Value(c.Arguments)
	if _, err := rawjson.Parse(args); err != nil {
		return nil, call.Errorf(call.Invalid, "The arguments are not a JSON object (%v), so the call was not run. They were: %s", err, text.Clip(c.Arguments, 200))
	}
	req := call.Tool(t.Caller, c.Name, args)
	req.Meta = req.Meta.WithText(wire.MetaProgress, c.ID)
	event := Event{Type: Progress, Step: t.step, CallID: c.ID, Name: c.Name}
	req.Notify = func(m *wire.Message) {
		if t.screen.TryLock() { // the server's other messages must not wait while the user is asked
			defer t.screen.Unlock()
			event.Text = call.Progress(m.Params)
			t.Show(event)
		}
	}
	return t.converse(ctx, req)
}

// checkProgress stops a model that keeps making one failing call. A change that
// succeeds starts the count again, since it may be what the call was waiting for.
func (t *turn) checkProgress(c model.Call, result model.Message) error {
	if !result.Failed {
		if !t.tools.reads(c.Name) {
			clear(t.failures)
		}
		return nil
	}
	args := rawjson.Value(c.Arguments)
	if c.Cut { // it is cut at another place each time
		args = nil
	} else if args.IsValid() {
		args = rawjson.Canonical(args)
	}
	key := fmt.Sprintf("%s\x00%s\x00%s", c.Name, args, result.Text)
	if t.failures[key]++; t.failures[key] < maxRepeats {
		return nil
	}
	if c.Cut {
		return stopped("because %d calls of %s were cut off at the token limit of one reply. Raise --max-tokens, or max_tokens under [model]", maxRepeats, c.Name)
	}
	return stopped("because the model made the same failing call of %s %d times: %s", c.Name, maxRepeats, text.Clip(result.Text, 500))
}
