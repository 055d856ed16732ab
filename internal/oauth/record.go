package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/zalando/go-keyring"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/secret"
)

// A record is a login as the vault holds it. It is zero if there is none.
type record struct {
	ID        string `json:"id"`
	Issuer    string `json:"issuer"`
	Resource  string `json:"resource"`
	TokenURL  string `json:"token_url"`
	RevokeURL string `json:"revoke_url,omitzero"`
	Client    client `json:"client"`
	// Asked are the scopes that the login asked for. Wanted are those that the
	// server has demanded since, which the next login adds.
	Asked  []string `json:"asked,omitzero"`
	Wanted []string `json:"wanted,omitzero"`

	// The tokens are empty once the issuer has ended the login.
	AccessToken  string    `json:"access_token,omitzero"`
	RefreshToken string    `json:"refresh_token,omitzero"`
	RefreshAt    time.Time `json:"refresh_at,omitzero"`
	ExpiresAt    time.Time `json:"expires_at,omitzero"`
}

// read takes a damaged record, or one deleted from the keyring, for none, so that a new login replaces it.
func (k *Keeper) read(name string) (r record, err error) {
	data, err := k.vault.Get(name)
	if err != nil && !errors.Is(err, secret.ErrNotFound) && !errors.Is(err, secret.ErrDamaged) && !errors.Is(err, keyring.ErrNotFound) {
		// The vault's own advice is for secrets that people set.
		return r, fmt.Errorf("the stored login was not read: %w", cmp.Or(errors.Unwrap(err), err))
	}
	if rawjson.Decode([]byte(data), &r) != nil {
		return record{}, nil
	}
	k.learn(name, r)
	return r, nil
}

// A snapshot is a record, and the stamp from before it was read.
type snapshot struct {
	record
	stamp stamp
}

// load returns the current record. It asks the vault, which may be a slow keyring, only after a change.
func (l *Login) load() (record, error) {
	now := l.keeper.stamp()
	if last := l.last.Load(); last != nil && last.stamp.holds(now) {
		return last.record, nil
	}
	r, err := l.keeper.read(l.name)
	if err == nil {
		l.last.Store(&snapshot{r, now})
	}
	return r, err
}

// update lets change work on the stored record while no other goroutine or process can.
// The record is saved if it then differs, and removed if it is zero.
func (l *Login) update(ctx context.Context, change func(*record) error) (record, error) {
	unlock, err := l.lock(ctx)
	if err != nil {
		return record{}, err
	}
	defer unlock()
	r, err := l.keeper.read(l.name)
	if err != nil {
		return r, err
	}
	before := string(rawjson.Of(r))
	if err := change(&r); err != nil {
		return r, err
	}
	defer l.last.Store(nil)
	l.keeper.learn(l.name, r)
	switch after := string(rawjson.Of(r)); {
	case after == before:
	case r.Issuer == "":
		err = l.keeper.vault.Remove(l.name)
	default:
		_, err = l.keeper.vault.Set(l.name, after)
	}
	return r, err
}

// lock takes the login's file lock, which the OS frees if its holder dies.
func (l *Login) lock(ctx context.Context) (unlock func(), err error) {
	dir := l.keeper.vault.Dir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	select { // a wait for a file lock takes a thread, so one goroutine waits at a time
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	// That wait cannot be interrupted either. If it outlasts ctx, it lets go by itself.
	taken, done := make(chan error), make(chan struct{})
	go func() {
		defer func() { <-l.turn }()
		release, err := lockedfile.MutexAt(filepath.Join(dir, l.name+".lock")).Lock()
		if err == nil {
			defer release()
		}
		select {
		case taken <- err:
			if err == nil {
				<-done
			}
		case <-ctx.Done():
		}
	}()
	select {
	case err := <-taken:
		return func() { close(done) }, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
