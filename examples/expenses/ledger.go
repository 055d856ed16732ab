package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/patchbay/patchbay/tool"
)

const mealLimitCents = 6000

type draftArgs struct {
	Purpose  string `json:"purpose" jsonschema:"what the money was spent on" min:"1"`
	Cents    int    `json:"cents" jsonschema:"the amount in cents, so 1250 for 12.50" min:"1"`
	Category string `json:"category" jsonschema:"the kind of cost; travel if left out" enum:"travel,meals,lodging" default:"travel"`
}

type claim struct {
	ID int `json:"id"`
	draftArgs
	Submitted bool `json:"submitted"`
}

// A ledger holds each user's claims, whose ids count from 1.
type ledger struct {
	mu     sync.Mutex
	claims map[string][]claim
}

func (l *ledger) draft(ctx context.Context, in draftArgs) (claim, error) {
	if in.Category == "meals" && in.Cents > mealLimitCents {
		return claim{}, &tool.Error{
			What: "The claim was not drafted",
			Why:  "meals are repaid up to " + money(mealLimitCents),
			Next: "Claim that amount, or ask the user what to do.",
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.claims == nil {
		l.claims = map[string][]claim{}
	}
	user := tool.Caller(ctx).User
	c := claim{ID: len(l.claims[user]) + 1, draftArgs: in}
	l.claims[user] = append(l.claims[user], c)
	return c, nil
}

func (l *ledger) list(ctx context.Context, _ struct{}) ([]claim, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append([]claim{}, l.claims[tool.Caller(ctx).User]...), nil
}

type submitArgs struct {
	ID int `json:"id" jsonschema:"the claim's id, from draft_claim or list_claims" min:"1"`
}

func (l *ledger) submit(ctx context.Context, in submitArgs) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	claims := l.claims[tool.Caller(ctx).User]
	if in.ID > len(claims) {
		return "", &tool.Error{What: "Nothing was submitted", Why: "there is no such claim", Next: "Find its id with list_claims."}
	}
	c := &claims[in.ID-1]
	if !c.Submitted {
		question := fmt.Sprintf("Submit %s for %s?", money(c.Cents), c.Purpose)
		if _, err := tool.Ask[struct{}](ctx, question); err != nil {
			return "", err
		}
		c.Submitted = true
	}
	return fmt.Sprintf("Claim %d is submitted.", c.ID), nil
}

func money(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
