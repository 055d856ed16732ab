package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/oauth"
)

func (a *app) logoutCommand() *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use:   "logout SERVER",
		Short: "Delete the login to a remote server, and have it revoked",
		Example: `  patchbay logout tickets
  patchbay logout tickets --user alice`,
		Args:              takes(1, 1),
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: a.withGateway(func(ctx context.Context, g *gateway.Gateway, args []string) error {
			return a.logout(ctx, g, args[0], user)
		}),
	}
	cmd.Flags().StringVar(&user, "user", "", "delete the login of this `user` of serve --http")
	return cmd
}

func (a *app) logout(ctx context.Context, g *gateway.Gateway, name, user string) error {
	login, err := g.Login(name, user)
	if err != nil {
		return err
	}
	switch unrevoked, err := login.Logout(ctx); {
	case errors.Is(err, oauth.ErrNoLogin):
		a.note("There was no login to %s.", name)
	case err != nil:
		return fmt.Errorf("the login to server %q was not deleted: %w", name, err)
	case unrevoked != nil:
		a.note("Logged out of %s. Its tokens are deleted here, but were not revoked: %v. To end them now, remove Patchbay from your account there.", name, unrevoked)
	default:
		a.note("Logged out of %s.", name)
	}
	return nil
}
