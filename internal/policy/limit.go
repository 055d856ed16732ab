package policy

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
)

// A limiter holds, for each user, the times of the calls within one period of a rule's rate.
type limiter struct {
	mu    sync.Mutex
	times map[string][]time.Time
}

// take counts a call made at now, or returns how long it would have to wait.
func (l *limiter) take(user string, rate config.Rate, now time.Time) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	times := l.times[user]
	for len(times) > 0 && now.Sub(times[0]) >= rate.Per {
		times = times[1:]
	}
	if len(times) >= rate.Calls {
		return rate.Per - now.Sub(times[0])
	}
	if l.times == nil {
		l.times = map[string][]time.Time{}
	}
	l.times[user] = append(times, now)
	return 0
}

func (l *limiter) refund(user string, taken time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.times[user], taken.Equal); i >= 0 {
		l.times[user] = slices.Delete(l.times[user], i, i+1)
	}
}

// Inherit takes over what old has counted for each rule that has not changed, so
// that a reload of the config renews no allowance. It must come before p is used.
func (p *Policy) Inherit(old *Policy) {
	left := slices.Clone(old.rules)
	for _, r := range p.rules {
		i := slices.IndexFunc(left, func(was *rule) bool {
			moved := *was.Rule
			moved.Line = r.Line
			return reflect.DeepEqual(moved, *r.Rule)
		})
		if i >= 0 {
			r.limiter = left[i].limiter
			left = slices.Delete(left, i, i+1)
		}
	}
}

// Limit holds each user to the rate of every rule that a call matches. A call
// that is refused, or only asks a question, does not count.
func (p *Policy) Limit(next call.Handler) call.Handler {
	limited := slices.DeleteFunc(slices.Clone(p.rules), func(r *rule) bool { return r.Rate.Calls == 0 })
	if len(limited) == 0 {
		return next
	}
	return call.HandlerFunc(func(ctx context.Context, req *call.Request) (result call.Result, err error) {
		user, now, c := req.Caller.User, time.Now(), &candidate{ctx: ctx, req: req}
		for _, r := range limited {
			if !r.matches(c) {
				continue
			}
			if wait := r.limiter.take(user, r.Rate, now); wait > 0 {
				req.Trail.Decision, req.Trail.Rule = fmt.Sprintf("limited by rule %d", r.number), r.Rule
				return nil, call.Errorf(call.Denied, "%s is over the rate of %s that %s allows. Try again in %s.",
					req.Name, r.Rate, describe(p.config, r.number), (wait + time.Second - 1).Truncate(time.Second))
			}
			defer func() {
				if kind := call.KindOf(err); kind == call.Denied || kind == call.Unconfirmed || call.NeedsInput(result) {
					r.limiter.refund(user, now)
				}
			}()
		}
		return next.Handle(ctx, req)
	})
}
