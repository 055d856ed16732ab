package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/auth"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

func (a *app) tokenCommand() *cobra.Command {
	return commandGroup(&cobra.Command{
		Use:   "token",
		Short: "Print your bearer token for serve --http, or manage those of team members",
		Example: `  export PATCHBAY_TOKEN=$(patchbay token)
  patchbay token create alice --group support --expires 90d`,
		RunE: a.printOwnerToken,
	}, a.tokenCreateCommand(), &cobra.Command{
		Use:     "list",
		Short:   "List the tokens of team members",
		Example: "  patchbay token list",
		Args:    takes(0, 0),
		RunE:    a.withGateway(a.listTokens),
	}, &cobra.Command{
		Use:   "revoke ID|USER|TOKEN",
		Short: "Revoke one token, or all of a user's",
		Long:  "Revoke one token, or all of a user's. Once the command has ended, no gateway on this store lets them in.",
		Example: `  patchbay token revoke 3f9c1a7e52b0
  patchbay token revoke alice`,
		Args: takes(1, 1),
		RunE: a.withGateway(a.revokeTokens),
	})
}

func (a *app) printOwnerToken(*cobra.Command, []string) error {
	opts, err := a.locate()
	if err != nil {
		return err
	}
	token, err := auth.OwnerToken(opts.Vault)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]string{"token": token})
	}
	return a.print(token)
}

func (a *app) tokenCreateCommand() *cobra.Command {
	var groups []string
	var expires string
	cmd := &cobra.Command{
		Use:   "create USER",
		Short: "Make a token for a team member, and print it",
		Long:  "Make a token for a team member, and print it. Only its hash is stored, so it cannot be shown again. A running gateway takes it at once.",
		Example: `  patchbay token create alice
  patchbay token create bob --group support --group oncall --expires 90d`,
		Args: takes(1, 1),
	}
	cmd.RunE = a.withGateway(func(ctx context.Context, g *gateway.Gateway, args []string) error {
		lifetime, ok := parseDuration(expires)
		if cmd.Flags().Changed("expires") && (!ok || lifetime <= 0) {
			return usagef("--expires %q is no length of time. Write one such as 12h or 90d.", expires)
		}
		who := tool.Identity{User: args[0], Groups: groups}
		if err := auth.CheckMember(who); err != nil {
			return usagef("%w.", err)
		}
		secret, token, err := auth.Tokens{Store: g.Store()}.Create(ctx, who, lifetime)
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(struct {
				Secret string `json:"token"`
				auth.Token
			}{secret, token})
		}
		return a.print(secret)
	})
	cmd.Flags().StringSliceVar(&groups, "group", nil, "put the user in this `group`, for rules; may be repeated")
	cmd.Flags().StringVar(&expires, "expires", "", "let the token last this `long`, such as 12h or 90d (default: until it is revoked)")
	return cmd
}

func (a *app) listTokens(ctx context.Context, g *gateway.Gateway, _ []string) error {
	tokens, err := auth.Tokens{Store: g.Store()}.List(ctx)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(tokens)
	case len(tokens) == 0:
		a.note("No team member has a token. `patchbay token create USER` makes one.")
		return nil
	}
	const layout = "2006-01-02 15:04"
	rows := [][]string{{"ID", "USER", "GROUPS", "CREATED", "EXPIRES"}}
	for _, t := range tokens {
		expires := t.Expires.Format(layout)
		if t.Expires.IsZero() {
			expires = "never"
		} else if t.Expires.Before(time.Now()) {
			expires += " (expired)"
		}
		rows = append(rows, []string{t.ID, t.User, cmp.Or(strings.Join(t.Groups, ","), "-"), t.Created.Format(layout), expires})
	}
	return a.printTable(rows)
}

func (a *app) revokeTokens(ctx context.Context, g *gateway.Gateway, args []string) error {
	revoked, err := auth.Tokens{Store: g.Store()}.Revoke(ctx, args[0])
	switch {
	case err != nil:
		return err
	case len(revoked) == 0:
		return usagef("nothing was revoked: there is no such token, id or user. `patchbay token list` shows those that there are.")
	case a.json:
		return a.printJSON(revoked)
	}
	a.note("Revoked %s of %s.", text.Count(len(revoked), "token"), revoked[0].User)
	return nil
}
