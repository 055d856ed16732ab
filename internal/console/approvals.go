package console

import (
	"net/http"
	"slices"

	"github.com/patchbay/patchbay/internal/approval"
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/pin"
	"github.com/patchbay/patchbay/internal/rawjson"
)

type waitingCall struct {
	approval.Parked
	// Arguments are JSON in a string, so that the page shows every digit of a number.
	Arguments string            `json:"arguments"`
	Choices   []approval.Choice `json:"choices"`
}

type approvals struct {
	Calls   []waitingCall `json:"calls"`
	Changes []pin.Change  `json:"changes"`
}

// waiting returns the parked calls on which the visitor may decide.
func (c *Console) waiting(v *visit) (calls []waitingCall, err error) {
	desk := c.gateway.Approvals()
	parked, err := desk.Waiting(v.Context())
	for _, p := range parked {
		if v.admin || p.User == v.caller.User {
			choices := desk.Choices(p.User, call.Tools)
			if v.caller.User != "" { // only the owner may add a rule to the config
				choices = slices.DeleteFunc(choices, func(choice approval.Choice) bool { return choice == approval.Always })
			}
			calls = append(calls, waitingCall{p, string(rawjson.Indent(p.Arguments)), choices})
		}
	}
	return calls, err
}

func (c *Console) listApprovals(v *visit) (all approvals, err error) {
	if all.Calls, err = c.waiting(v); err == nil && v.admin {
		all.Changes, err = c.gateway.Pins().Changes(v.Context())
	}
	return all, err
}

func (c *Console) decideCall(v *visit) (done, error) {
	decision, err := decodeBody[struct {
		ID     string          `json:"id"`
		Choice approval.Choice `json:"choice"`
	}](v.Request)
	if err != nil {
		return done{}, err
	}
	calls, err := c.waiting(v)
	i := slices.IndexFunc(calls, func(w waitingCall) bool { return w.ID == decision.ID })
	switch {
	case err != nil:
		return done{}, err
	case i < 0:
		return done{}, refuse(http.StatusNotFound, "That call no longer waits: it has expired, or was decided elsewhere.")
	case !slices.Contains(calls[i].Choices, decision.Choice):
		return done{}, refuse(http.StatusBadRequest, "%q is not a choice for this call. Reload the page.", decision.Choice)
	}
	return done{}, c.gateway.Approvals().Decide(v.Context(), calls[i].Parked, decision.Choice)
}

// approveChange takes the diff that the person saw, so that a later change is not approved unseen.
func (c *Console) approveChange(v *visit) (done, error) {
	seen, err := decodeBody[pin.Change](v.Request)
	if err != nil {
		return done{}, err
	}
	changes, err := c.gateway.Pins().Changes(v.Context())
	if err != nil {
		return done{}, err
	}
	i := slices.IndexFunc(changes, func(change pin.Change) bool { return change.ID == seen.ID && change.Diff == seen.Diff })
	if i < 0 {
		return done{}, refuse(http.StatusConflict, "Nothing was approved: the tool has changed again, or was approved elsewhere. Look at what waits now.")
	}
	return done{}, c.gateway.ApproveChange(v.Context(), changes[i])
}
