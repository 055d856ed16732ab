package setup

import (
	"context"
	"errors"
	"fmt"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/text"
)

// resolved returns a copy of table with as many of its variables expanded as can be.
func (p *Plan) resolved(table *config.Server) *config.Server {
	table = table.Clone()
	_ = p.source().Resolve(table) // a login needs only the URL
	return table
}

// endLogins has the plan log out of a server whose table goes, since no command could name those logins afterwards.
func (p *Plan) endLogins(ctx context.Context, table *config.Server) {
	logins := oauth.NewKeeper(p.opts.Vault).Stored(p.resolved(table))
	if len(logins) == 0 {
		return
	}
	count := text.Count(len(logins), "login")
	if p.opts.DryRun {
		p.note("%s to %s would be deleted and revoked.", count, table.Name)
		return
	}
	p.after = func() error {
		p.note("Deleted %s to %s.", count, table.Name)
		for _, login := range logins {
			unrevoked, err := login.Logout(ctx)
			if err != nil && !errors.Is(err, oauth.ErrNoLogin) {
				return fmt.Errorf("the config was changed, but a login to %s was not deleted: %w", table.Name, err)
			}
			if unrevoked != nil {
				p.note("Its tokens were not revoked: %v. To end them now, remove Patchbay from your account there.", unrevoked)
			}
		}
		return nil
	}
}
