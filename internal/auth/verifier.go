package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/patchbay/patchbay/tool"
)

const (
	// verifyWithin is how long the store or the identity provider has to answer.
	verifyWithin = 3 * time.Second
	// sweepFrom is how many passes are kept before the stale ones are dropped.
	sweepFrom = 1024
)

// ErrRefused is wrapped by the error for a token that is not good. Any other
// error says that the token could not be checked.
var ErrRefused = errors.New("the bearer token")

func refusal(format string, args ...any) error {
	return fmt.Errorf("%w %s", ErrRefused, fmt.Sprintf(format, args...))
}

// A Verifier turns bearer tokens into identities. It is safe for concurrent use, and must not be copied.
type Verifier struct {
	// Owner is the token of the person who runs Patchbay, or "" if there is none.
	Owner string
	// Tokens, if it has a store, are the team's.
	Tokens Tokens
	// Provider, if not nil, vouches for team members too.
	Provider *Provider

	checking singleflight.Group
	// warned is when a failure to check a token was last logged, in Unix seconds.
	warned  atomic.Int64
	mu      sync.RWMutex
	passes  map[string]pass // by token: to hash a JWT would cost more than the rest of a check
	sweepAt int
}

// A pass is what a token has proved.
type pass struct {
	who tool.Identity
	// expires is zero for never. After recheck the token must prove itself again.
	expires, recheck time.Time
	// at, if not nil, says whether the token is good for a path.
	at func(path string) error
}

// Identify returns whose token this is. The owner's identity is empty.
func (v *Verifier) Identify(ctx context.Context, token string) (tool.Identity, error) {
	return v.identify(ctx, token, mcpPath)
}

func (v *Verifier) identify(ctx context.Context, token, path string) (tool.Identity, error) {
	switch {
	case token == "":
		return tool.Identity{}, refusal("is missing")
	case Equal(token, v.Owner):
		return tool.Identity{}, nil
	}
	p, err := v.pass(ctx, token)
	switch {
	case err != nil:
		return tool.Identity{}, err
	case !p.expires.IsZero() && !time.Now().Before(p.expires):
		return tool.Identity{}, refusal("has expired")
	case p.at != nil:
		if err := p.at(path); err != nil {
			return tool.Identity{}, err
		}
	}
	return p.who, nil
}

// pass checks a token once for all the requests that bear it at one time.
func (v *Verifier) pass(ctx context.Context, token string) (pass, error) {
	arrived := time.Now()
	v.mu.RLock()
	p := v.passes[token]
	v.mu.RUnlock()
	// A slow check that began long before this request is no proof for it.
	for !arrived.Before(p.recheck) {
		checked, err, _ := v.checking.Do(token, func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), verifyWithin)
			defer cancel()
			p, err := v.verify(ctx, token)
			if err == nil {
				v.remember(token, p)
			} else if !errors.Is(err, ErrRefused) {
				v.warn(err)
			}
			return p, err
		})
		if err != nil {
			return pass{}, err
		}
		p = checked.(pass)
	}
	return p, nil
}

func (v *Verifier) verify(ctx context.Context, token string) (pass, error) {
	if strings.HasPrefix(token, tokenPrefix) && v.Tokens.Store != nil {
		return v.Tokens.verify(ctx, token)
	}
	if v.Provider != nil {
		return v.Provider.verify(ctx, token)
	}
	return pass{}, refusal("is wrong")
}

// warn logs what callers are not told, now and then.
func (v *Verifier) warn(err error) {
	const quietSeconds = 30
	if now, last := time.Now().Unix(), v.warned.Load(); now-last >= quietSeconds && v.warned.CompareAndSwap(last, now) {
		slog.Warn(fmt.Sprintf("tokens cannot be checked, so their requests are refused: %v", err))
	}
}

func (v *Verifier) remember(token string, p pass) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.passes == nil {
		v.passes = map[string]pass{}
	}
	if len(v.passes) >= v.sweepAt {
		now := time.Now()
		maps.DeleteFunc(v.passes, func(_ string, p pass) bool { return now.After(p.recheck) })
		v.sweepAt = max(sweepFrom, 2*len(v.passes))
	}
	v.passes[token] = p
}
