// Package approval gets a person's consent to a call. It asks through the
// client where it can, and otherwise parks the call until someone approves it.
//
// Consent is always a row in the store, bound to a user and to the exact call,
// that one statement checks and deletes. So it is used once, whichever process
// or replica the call comes to, and no argument can stand in for it.
package approval

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/policy"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/store"
)

// Lifetime is how long a question waits for its answer, and an approval for its call.
const Lifetime = 15 * time.Minute

// A Choice is a person's answer.
type Choice string

// The choices. A row in the store has one as its state, or a state below.
const (
	Once    Choice = "once"
	Session Choice = "session"
	Always  Choice = "always"
	No      Choice = "no"
)

const (
	asked   = "asked"   // the client has the question
	waiting = "waiting" // parked
	running = "running" // confirmed, and its server has asked something more
)

// A Parked call waits for a person.
type Parked struct {
	ID      string    `json:"id"`
	User    string    `json:"user,omitzero"`
	Time    time.Time `json:"time"`
	Expires time.Time `json:"expires"`
	Tool    string    `json:"tool"`
	// Arguments are exact, but for secrets.
	Arguments rawjson.Value `json:"arguments"`
	Reason    string        `json:"reason"`
}

// A Desk holds the approvals of all processes on one store.
type Desk struct {
	Store *store.Store
	// Config has the rules, and the file in which "always" writes one.
	Config *config.Config
	// Mask hides secrets in the arguments that are shown and stored.
	Mask func(rawjson.Value) rawjson.Value
}

// digest identifies a call, whatever the spacing or key order of its arguments.
func (d *Desk) digest(req *call.Request) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d %s", d.Config.Scope(), req.Method, req.Target.Name, req.Class, rawjson.Canonical(req.Args)))
	return hex.EncodeToString(sum[:])
}

func (d *Desk) shown(req *call.Request) rawjson.Value {
	if req.Args == nil {
		return rawjson.Value("{}")
	}
	return d.Mask(req.Args)
}

// add stores a row for req, and returns its id. That of a parked call is short enough to type.
func (d *Desk) add(ctx context.Context, req *call.Request, state, reason string) (string, error) {
	id, now, args := strings.ToLower(rand.Text()), time.Now(), ""
	if state == waiting {
		id, args = id[:8], string(d.shown(req))
	}
	return id, d.Store.Atomically(ctx, func(ctx context.Context) error {
		if _, err := d.Store.Exec(ctx, `DELETE FROM approvals WHERE expires < ?`, now.UnixMicro()); err != nil {
			return err
		}
		_, err := d.Store.Exec(ctx, `INSERT INTO approvals (id, who, digest, state, time, expires, tool, reason, arguments) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			id, req.Caller.User, d.digest(req), state, now.UnixMicro(), now.Add(Lifetime).UnixMicro(), req.Target.Name, reason, args)
		return err
	})
}

// redeem uses up the row with the given id, and returns its state if it was for this call.
func (d *Desk) redeem(ctx context.Context, req *call.Request, id string) (string, error) {
	return first(store.Column[string](ctx, d.Store,
		`DELETE FROM approvals WHERE id = ? AND who = ? AND digest = ? AND expires > ? AND state IN ('asked', 'running') RETURNING state`,
		id, req.Caller.User, d.digest(req), time.Now().UnixMicro()))
}

// redeemParked uses up what a person has decided about this call, if it was parked.
func (d *Desk) redeemParked(ctx context.Context, req *call.Request) (Choice, error) {
	return first(store.Column[Choice](ctx, d.Store, `DELETE FROM approvals WHERE id = (
		SELECT id FROM approvals WHERE digest = ? AND who = ? AND expires > ? AND state IN ('once', 'session', 'no') LIMIT 1) RETURNING state`,
		d.digest(req), req.Caller.User, time.Now().UnixMicro()))
}

// park returns the id under which the call waits, which is the same if it already does.
func (d *Desk) park(ctx context.Context, req *call.Request, reason string) (id string, err error) {
	err = d.Store.InTurn(ctx, func(ctx context.Context) error {
		id, err = first(store.Column[string](ctx, d.Store, `SELECT id FROM approvals WHERE digest = ? AND who = ? AND expires > ? AND state = 'waiting'`,
			d.digest(req), req.Caller.User, time.Now().UnixMicro()))
		if id == "" && err == nil {
			id, err = d.add(ctx, req, waiting, reason)
		}
		return err
	})
	return id, err
}

func first[T any](rows []T, err error) (row T, _ error) {
	if len(rows) > 0 {
		row = rows[0]
	}
	return row, err
}

// Waiting returns the parked calls, oldest first.
func (d *Desk) Waiting(ctx context.Context) ([]Parked, error) {
	return store.All(ctx, d.Store, func(p *Parked) []any {
		return []any{&p.ID, &p.User, store.Time(&p.Time), store.Time(&p.Expires), &p.Tool, (*[]byte)(&p.Arguments), &p.Reason}
	}, `SELECT id, who, time, expires, tool, arguments, reason FROM approvals WHERE state = 'waiting' AND expires > ? ORDER BY time`, time.Now().UnixMicro())
}

// Decide settles a parked call. The identical call then runs, or is refused, once.
func (d *Desk) Decide(ctx context.Context, parked Parked, choice Choice) error {
	if !slices.Contains(d.Choices(parked.User, call.Tools), choice) {
		return fmt.Errorf("%q is not a choice for this call", choice)
	}
	if choice == Always {
		var asker *config.Rule
		for i := range d.Config.Rules {
			if policy.Reason(d.Config, i+1) == parked.Reason {
				asker = &d.Config.Rules[i]
			}
		}
		if asker == nil && strings.HasPrefix(parked.Reason, "rule ") {
			return fmt.Errorf("the call was parked because %s, and this config has no such rule now. Approve it once", parked.Reason)
		}
		if err := d.allowAlways(parked.Tool, asker); err != nil {
			return err
		}
		choice = Once
	}
	now := time.Now()
	n, err := d.Store.Exec(ctx, `UPDATE approvals SET state = ?, expires = ? WHERE id = ? AND state = 'waiting' AND expires > ?`,
		string(choice), now.Add(Lifetime).UnixMicro(), parked.ID, now.UnixMicro())
	if n == 0 && err == nil {
		return fmt.Errorf("%s no longer waits: it has expired, or was decided elsewhere. Have the call made again", parked.ID)
	}
	return err
}

// Choices returns what a user may answer. Only the owner of Patchbay's own config can add a rule to it.
func (d *Desk) Choices(user string, subject call.Subject) []Choice {
	if user != "" || d.Config.Foreign || subject != call.Tools {
		return []Choice{Once, Session, No}
	}
	return []Choice{Once, Session, Always, No}
}

// allowAlways adds a rule that allows what asker asked about. It stands just
// before asker, or last if the defaults asked, so that every denial still holds.
func (d *Desk) allowAlways(tool string, asker *config.Rule) error {
	rule := config.Rule{Tools: config.Globs{tool}, Action: policy.Allow}
	if asker != nil {
		rule.When, rule.Users, rule.Groups = asker.When, asker.Users, asker.Groups
	}
	return edit.InsertRule(d.Config.File, rule, func(rules []config.Rule) int {
		if asker != nil {
			if i := edit.IndexRule(rules, *asker); i >= 0 {
				return i
			}
		}
		return len(rules)
	})
}
