package main

import (
	"strings"
	"testing"

	"github.com/patchbay/patchbay/tool/tooltest"
)

func TestOnlyTheUserSubmits(t *testing.T) {
	c := tooltest.New(t, newServer())
	c.Call("draft_claim", `{"purpose":"a taxi","cents":1250}`)

	c.Answer = tooltest.Decline
	if got := c.Call("submit_claim", `{"id":1}`); !got.IsError {
		t.Errorf("declined, yet: %s", got.Text)
	}
	c.Answer = tooltest.Accept
	if got := c.Call("submit_claim", `{"id":1}`); got.Text != "Claim 1 is submitted." {
		t.Errorf("accepted, yet: %s", got.Text)
	}
}

func TestClaimsAreEachUsersOwn(t *testing.T) {
	c := tooltest.New(t, newServer())
	c.Caller.User = "first"
	c.Call("draft_claim", `{"purpose":"a taxi","cents":1250}`)
	const want = `[{"id":1,"purpose":"a taxi","cents":1250,"category":"travel","submitted":false}]`
	if got := c.Call("list_claims", nil); got.Text != want {
		t.Errorf("the owner sees %s", got.Text)
	}
	c.Caller.User = "second"
	if got := c.Call("submit_claim", `{"id":1}`); !strings.Contains(got.Text, "no such claim") {
		t.Errorf("another user gets %s", got.Text)
	}
}

func TestMealsFollowThePolicy(t *testing.T) {
	c := tooltest.New(t, newServer())
	got := c.Call("draft_claim", `{"purpose":"dinner","cents":6001,"category":"meals"}`)
	if limit := money(mealLimitCents); !got.IsError || !strings.Contains(got.Text, limit) || !strings.Contains(c.Read("expenses://policy").Text, limit) {
		t.Errorf("got %s", got.Text)
	}
}
