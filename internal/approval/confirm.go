package approval

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/wire"
)

const (
	// A requestState of this stage is statePrefix, a row's id, a colon, and the server's own state if it has one.
	statePrefix = "patchbay-confirm:"
	questionKey = "patchbay_confirm"
	choiceField = "approve"
)

// Confirm lets a call that needs confirmation go on only once a person has agreed.
func (d *Desk) Confirm(next call.Handler) call.Handler {
	return call.HandlerFunc(func(ctx context.Context, req *call.Request) (call.Result, error) {
		state, ours := strings.CutPrefix(rawjson.Unquote(req.Reply.State), statePrefix)
		if !req.Trail.Confirm && !ours {
			return next.Handle(ctx, req)
		}
		reason := req.Trail.Decision
		grant := req.Target.Name + "\x00" + reason
		switch session := req.Caller.Session; {
		case ours:
		case req.Caller.Stance == call.Confirmed:
			req.Trail.Decision = "confirmed in advance"
			return next.Handle(ctx, req)
		case session != nil && session.Granted(grant):
			req.Trail.Decision = "confirmed for the session"
			return next.Handle(ctx, req)
		}
		req.Trail.Decision = "not confirmed: " + reason
		choice, canAsk, err := d.choice(ctx, req, state, ours)
		switch {
		case err != nil:
			return nil, call.Errorf(call.Denied, "%s needs confirmation, which cannot be checked, so it was not run: %w.", req.Name, err)
		case choice == No:
			req.Trail.Decision = "declined"
			return nil, call.Errorf(call.Denied, "%s was not run: the user said no. Do not try it again unless they ask.", req.Name)
		case choice == "" && canAsk:
			return d.ask(ctx, req, reason)
		case choice == "":
			return nil, d.parkedError(ctx, req, reason)
		case choice == Always:
			if err := d.allowAlways(req.Target.Name, req.Trail.Rule); err != nil {
				slog.Warn(fmt.Sprintf("%s is allowed only for this session: %v", req.Name, err))
			}
		}
		if choice != Once && req.Caller.Session != nil {
			req.Caller.Session.Grant(grant)
		}
		req.Trail.Decision = "confirmed: " + reason
		return d.run(ctx, next, req)
	})
}

// choice finds what a person has answered, or "" if nobody has. It leaves in
// req.Reply only what is meant for the server.
func (d *Desk) choice(ctx context.Context, req *call.Request, state string, ours bool) (choice Choice, canAsk bool, err error) {
	reply := req.Reply
	req.Reply, canAsk = call.Reply{}, call.Supports(req.Capabilities, wire.Elicit, nil)
	if ours {
		id, inner, _ := strings.Cut(state, ":")
		switch row, err := d.redeem(ctx, req, id); {
		case err != nil:
			return "", false, err
		case row == running:
			if req.Reply, req.Reply.State = reply, nil; inner != "" {
				req.Reply.State = rawjson.Quote(inner)
			}
			return Once, false, nil
		case row == asked:
			// A host with no person at hand, such as `codex exec`, dismisses the question.
			answer := rawjson.AsObject(reply.Answers).Object(questionKey)
			picked := cmp.Or(Choice(answer.Object("content").Text(choiceField)), Once)
			switch action := answer.Text("action"); {
			case action == "accept" && slices.Contains(d.Choices(req.Caller.User, req.Subject()), picked):
				return picked, false, nil
			case action == "accept", action == "decline":
				return No, false, nil
			}
			canAsk = false
		}
	}
	choice, err = d.redeemParked(ctx, req)
	return choice, canAsk, err
}

// run makes a confirmed call. If its server asks something, the consent goes
// along with that question, so that a person is not asked twice.
func (d *Desk) run(ctx context.Context, next call.Handler, req *call.Request) (call.Result, error) {
	result, err := next.Handle(ctx, req)
	if err != nil || !call.NeedsInput(result) {
		return result, err
	}
	id, err := d.add(ctx, req, running, "")
	if err != nil {
		return nil, err
	}
	return result.WithText("requestState", statePrefix+id+":"+result.Text("requestState")), nil
}

func (d *Desk) ask(ctx context.Context, req *call.Request, reason string) (call.Result, error) {
	id, err := d.add(ctx, req, asked, reason)
	if err != nil {
		return nil, err
	}
	params := Form(req.Target.Name, d.shown(req), reason, d.Choices(req.Caller.User, req.Subject()))
	return call.Question(questionKey, wire.Elicit, params, statePrefix+id+":"), nil
}

// Form returns the elicitation that asks a person about a call. [Picked] reads its answer.
func Form(tool string, args rawjson.Value, reason string, choices []Choice) rawjson.Object {
	field := rawjson.Object{}.WithText("type", "string").WithText("title", "Run it?").With("enum", rawjson.Of(choices))
	form := rawjson.Object{}.WithText("type", "object").
		With("properties", rawjson.Object{}.With(choiceField, field.Value()).Value()).
		With("required", rawjson.Array(rawjson.Quote(choiceField)))
	message := fmt.Sprintf("%s needs your confirmation, because %s. Its arguments are:\n%s", tool, reason, rawjson.Indent(args))
	return rawjson.Object{}.WithText("message", term.Safe(message)).With("requestedSchema", form.Value())
}

// Picked returns the choice in an answer to a [Form], or "" if it was dismissed.
func Picked(answer rawjson.Object) Choice {
	if answer.Text("action") == "decline" {
		return No
	}
	return Choice(answer.Object("content").Text(choiceField))
}

func (d *Desk) parkedError(ctx context.Context, req *call.Request, reason string) error {
	id, err := d.park(ctx, req, reason)
	if err != nil {
		return call.Errorf(call.Denied, "%s needs confirmation, and could not be parked for it: %w.", req.Name, err)
	}
	return call.Errorf(call.Unconfirmed, "%s was not run: it needs a person's confirmation, because %s. "+
		"Have the user run `patchbay approve %s` in a terminal within %.0f minutes, then make the identical call again.", req.Name, reason, id, Lifetime.Minutes())
}
