package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/secret"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

const maxSecret = 1 << 20

func (a *app) secretCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Keep secrets for the config to use as ${secret:NAME}",
		Long:  "Keep secrets in the OS keyring or, where there is none, in a file that only you can read. Their values are masked in all that Patchbay shows and records.",
		Example: `  patchbay secret set tickets
  gh auth token | patchbay secret set github`,
	}
	withVault := func(run func(context.Context, secret.Vault, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			opts, err := a.locate()
			if err != nil {
				return err
			}
			return run(cmd.Context(), opts.Vault, args)
		}
	}
	return commandGroup(cmd, &cobra.Command{
		Use:     "set NAME [VALUE]",
		Short:   "Store a secret, typed unseen or read from stdin",
		Long:    "Store a secret, typed unseen or read from stdin. A VALUE on the command line works too, but stays in your shell's history.",
		Example: "  patchbay secret set tickets",
		Args:    takes(1, 2),
		RunE:    withVault(a.setSecret),
	}, &cobra.Command{
		Use:     "list",
		Short:   "List the names of the secrets",
		Example: "  patchbay secret list",
		Args:    takes(0, 0),
		RunE: withVault(func(_ context.Context, vault secret.Vault, _ []string) error {
			if a.json {
				return a.printJSON(vault.Names())
			}
			return a.print(strings.Join(vault.Names(), "\n"))
		}),
	}, &cobra.Command{
		Use:     "remove NAME",
		Short:   "Delete a secret",
		Example: "  patchbay secret remove tickets",
		Args:    takes(1, 1),
		RunE: withVault(func(_ context.Context, vault secret.Vault, args []string) error {
			return withCode(exitUsage, vault.Remove(args[0]))
		}),
		ValidArgsFunction: completeFrom(a.secretNames),
	})
}

func (a *app) secretNames() []string {
	opts, err := a.locate()
	if err != nil {
		return nil
	}
	return opts.Vault.Names()
}

func (a *app) setSecret(ctx context.Context, vault secret.Vault, args []string) error {
	value, err := a.secretValue(ctx, args)
	if err != nil {
		return usagef("the secret was not read: %w.", err)
	}
	if value = strings.TrimSpace(value); value == "" || len(value) > maxSecret {
		return usagef("nothing was stored: a secret must not be empty, or larger than %s. Type it, or pipe it in.", text.Size(maxSecret))
	}
	where, err := vault.Set(args[0], value)
	if err != nil {
		return withCode(exitUsage, err)
	}
	if name, user, personal := strings.Cut(args[0], "@"); personal {
		a.note("Stored in %s. It is what ${user_secret:%s} in the config stands for when %s calls.", where, name, user)
	} else {
		a.note("Stored in %s. Use it in the config as ${secret:%s}.", where, name)
	}
	return nil
}

func (a *app) secretValue(ctx context.Context, args []string) (string, error) {
	if len(args) == 2 {
		return args[1], nil
	}
	if term.Is(a.stdin) {
		fmt.Fprintf(a.stderr, "Value of %s (not shown): ", term.Safe(args[0]))
		defer fmt.Fprintln(a.stderr)
		value, err := term.ReadHidden(a.stdin)
		if errors.Is(err, io.EOF) { // Ctrl-C, which a raw terminal does not make a signal
			err = context.Canceled
		}
		return value, err
	}
	data, err := term.ReadAll(ctx, a.stdin, 2*maxSecret)
	if err == nil {
		data, err = text.Decode(data)
	}
	return string(data), err
}
