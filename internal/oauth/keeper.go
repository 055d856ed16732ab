// Package oauth logs in to remote servers, as the MCP specification's
// authorization pages describe, and keeps those logins fresh.
//
// Only [Login.Authorize] needs a person. A request that lacks a login or a scope
// fails with the command to run, and never opens a browser.
package oauth

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/secret"
)

// maskedPerLogin bounds the secrets that stay masked as a login is refreshed.
const maskedPerLogin = 8

// A Keeper holds the logins of all users to all servers. It is safe for concurrent use.
type Keeper struct {
	vault secret.Vault

	// version counts the changes of secrets.
	version atomic.Uint64

	mu      sync.Mutex
	secrets map[string][]string // by record, oldest first
	scanned stamp
}

// NewKeeper returns a keeper of logins in a folder of vault, apart from the
// secrets that a config names. It reads nothing yet.
func NewKeeper(vault secret.Vault) *Keeper {
	vault.Dir = filepath.Join(vault.Dir, "logins")
	return &Keeper{vault: vault, secrets: map[string][]string{}}
}

// Login returns user's login to a server, which need not have been made yet. It
// is nil if k is, if the server has no URL, or if its table supplies a credential.
func (k *Keeper) Login(server *config.Server, user string) *Login {
	if k == nil || server.URL == "" {
		return nil
	}
	for name := range server.Headers {
		if strings.EqualFold(name, "Authorization") {
			return nil
		}
	}
	sum := sha256.Sum256([]byte(user))
	return k.login(server, user, fmt.Sprintf("%s%x", namePrefix(server), sum[:16]))
}

// Stored returns the logins that any user has made to a server, in order to end them.
func (k *Keeper) Stored(server *config.Server) (logins []*Login) {
	for _, name := range k.vault.Names() {
		if strings.HasPrefix(name, namePrefix(server)) {
			logins = append(logins, k.login(server, "", name))
		}
	}
	return logins
}

// namePrefix starts the name of each login to a server. With the URL in it, an
// edit of the config cannot send a token elsewhere.
func namePrefix(server *config.Server) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", server.Name, server.URL))
	return fmt.Sprintf("login-%x-", sum[:16])
}

func (k *Keeper) login(server *config.Server, user, name string) *Login {
	return &Login{
		keeper: k, server: server, user: user, name: name,
		http: &http.Client{Transport: guard{server.URL}, CheckRedirect: onlyReads, Timeout: requestTimeout},
		turn: make(chan struct{}, 1),
	}
}

// A stamp changes when any login does.
type stamp struct {
	modified int64
	// recent says that a further change could still get the same time.
	recent bool
}

func (k *Keeper) stamp() stamp {
	info, err := os.Stat(k.vault.Dir)
	if err != nil {
		return stamp{}
	}
	return stamp{info.ModTime().UnixNano(), time.Since(info.ModTime()).Abs() < time.Second}
}

func (s stamp) holds(now stamp) bool { return s == now && !s.recent }

// Scan learns the tokens that other processes have stored, so that they are
// masked too. It reports whether any login may have changed since the last scan.
func (k *Keeper) Scan() bool {
	now := k.stamp()
	k.mu.Lock()
	same := k.scanned.holds(now)
	k.scanned = now
	k.mu.Unlock()
	if same {
		return false
	}
	for _, name := range k.vault.Names() {
		_, _ = k.read(name) // whoever uses that login gets the error
	}
	return true
}

func (k *Keeper) learn(name string, r record) {
	k.mu.Lock()
	defer k.mu.Unlock()
	known := k.secrets[name]
	for _, s := range []string{r.Client.Secret, r.RefreshToken, r.AccessToken} {
		if s == "" {
			continue
		}
		if i := slices.Index(known, s); i >= 0 {
			known = slices.Delete(known, i, i+1)
		} else {
			k.version.Add(1)
		}
		known = append(known, s)
	}
	k.secrets[name] = known[max(0, len(known)-maskedPerLogin):]
}

// Masker returns a function that gives the masker of all tokens so far and of
// the other secrets, which are asked for once, at its first call.
func (k *Keeper) Masker(others func() []string) func() *secret.Masker {
	type built struct {
		version uint64
		masker  *secret.Masker
	}
	var last atomic.Pointer[built]
	fixed := sync.OnceValue(func() []string { k.Scan(); return others() })
	return func() *secret.Masker {
		if b := last.Load(); b != nil && b.version == k.version.Load() {
			return b.masker
		}
		all := slices.Clone(fixed())
		k.mu.Lock()
		version := k.version.Load()
		for _, secrets := range k.secrets {
			all = append(all, secrets...)
		}
		k.mu.Unlock()
		b := &built{version, secret.NewMasker(all)}
		last.Store(b)
		return b.masker
	}
}
