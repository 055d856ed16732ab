package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/auth"
)

func (a *app) tokenCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "token",
		Short:   "Print your bearer token for serve --http",
		Example: `  export PATCHBAY_TOKEN=$(patchbay token)`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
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
		},
	}
}
