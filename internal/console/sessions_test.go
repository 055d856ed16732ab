package console

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLinksAndSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var all sessions
		early, late, s := all.newLink(), all.newLink(), all.begin("")
		time.Sleep(LinkLifetime - time.Second)
		if !all.redeem(early) || all.redeem(early) {
			t.Error("a link must work exactly once")
		}
		time.Sleep(time.Second)
		if all.redeem(late) {
			t.Error("a link outlived its time")
		}
		if all.find(s.cookie) != s {
			t.Error("a session ended early")
		}
		time.Sleep(sessionLifetime)
		if all.find(s.cookie) != nil {
			t.Error("a session outlived its time")
		}
	})
}

func TestOneTokenHasFewSessions(t *testing.T) {
	var all sessions
	defer all.endAll()
	other, oldest, next := all.begin("bob"), all.begin("ann"), all.begin("ann")
	for range maxSessions - 1 {
		all.begin("ann")
	}
	if all.find(oldest.cookie) != nil || all.find(next.cookie) != next || all.find(other.cookie) != other {
		t.Error("only the token's oldest session must end")
	}
}
