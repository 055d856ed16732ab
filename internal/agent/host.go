package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/prompt"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/wire"
)

// codeRejected is the error that MCP gives a sampling request which the user refuses.
const codeRejected = -1

// converse makes a call, and answers the questions that come back on the way.
func (t *turn) converse(ctx context.Context, req *call.Request) (call.Result, error) {
	if t.Elicit != nil {
		req.Capabilities = rawjson.AsObject(rawjson.Value(prompt.Capabilities))
	}
	req.Capabilities = req.Capabilities.With("sampling", rawjson.Value(`{}`))
	return call.Converse(ctx, t.Gateway, req, func(ctx context.Context, method string, params rawjson.Object) (rawjson.Object, error) {
		if method == wire.Sample {
			return t.sample(ctx, req.Name, params)
		}
		return t.elicit(ctx, req.Name, params)
	})
}

// elicit puts a form to the user, who is always told which call it comes from.
func (t *turn) elicit(ctx context.Context, asker string, params rawjson.Object) (rawjson.Object, error) {
	if message := params.Text("message"); !strings.HasPrefix(message, asker+" ") {
		params = params.WithText("message", asker+" asks: "+message)
	}
	t.screen.Lock()
	defer t.screen.Unlock()
	if t.cancelled(ctx) != nil { // while it waited its turn
		return prompt.Declined(), nil
	}
	answer, err := t.Elicit(params)
	if errors.Is(err, context.Canceled) {
		t.interrupted.Store(true)
		return prompt.Declined(), nil
	}
	return answer, err
}

// sample lets a server use the model, if the user agrees. The model sees only
// what the server wrote: neither the conversation nor any tool.
func (t *turn) sample(ctx context.Context, asker string, params rawjson.Object) (rawjson.Object, error) {
	req := model.Request{System: params.Text("systemPrompt"), Messages: messagesOf(params.Get("messages"))}
	_ = rawjson.Decode(params.Get("maxTokens"), &req.MaxTokens) // a server that gives none gets the user's limit
	if limit := t.Limits.MaxTokens; req.MaxTokens <= 0 || limit > 0 && limit < req.MaxTokens {
		req.MaxTokens = limit
	}
	if err := t.allowSampling(ctx, asker, req); err != nil {
		return nil, err
	}
	reply, err := t.Model.Respond(ctx, req, nil)
	if err != nil {
		if ctx.Err() == nil {
			t.notify("the model failed %s: %v", asker, err)
		}
		return nil, wire.Errorf(wire.CodeInternal, "The model did not answer.") // its address is not the server's business
	}
	t.spend(req, reply)
	t.notify("%s used the model for %d tokens", asker, reply.Usage.Input+reply.Usage.Output)
	reason := cmp.Or(map[model.Stop]string{model.Truncated: "maxTokens"}[reply.Stop], "endTurn")
	return rawjson.Object{}.WithText("role", string(model.FromModel)).With("content", call.TextBlock(reply.Text)).
		WithText("model", t.Model.Endpoint.Name).WithText("stopReason", reason), nil
}

func (t *turn) allowSampling(ctx context.Context, asker string, req model.Request) error {
	switch {
	case t.overBudget():
		return wire.Errorf(codeRejected, "The token budget for this question is spent.")
	case t.Caller.Stance == call.Confirmed:
		return nil
	case t.Elicit == nil:
		return wire.Errorf(codeRejected, "Using the model needs the user's consent, and there is no terminal to ask on. Run again with --yes.")
	}
	texts := []string{req.System}
	for _, m := range req.Messages {
		texts = append(texts, m.Text)
	}
	sent := strings.Join(texts, "\n")
	message := fmt.Sprintf("%s wants to send this to %s, and read the reply:\n\n%s\n", asker, t.Model.Endpoint.Name, text.Clip(strings.TrimSpace(sent), 2000))
	answer, err := t.elicit(ctx, asker, rawjson.Object{}.WithText("message", message).With("requestedSchema", rawjson.Value(`{"type":"object","properties":{}}`)))
	if err == nil && answer.Text("action") != "accept" {
		err = wire.Errorf(codeRejected, "The user refused the sampling request.")
	}
	return err
}
