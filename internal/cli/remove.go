package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/setup"
)

func (a *app) removeCommand() *cobra.Command {
	o := &planOptions{app: a}
	cmd := &cobra.Command{
		Use:   "remove NAME",
		Short: "Take a server out of Patchbay's config",
		Long:  "Take a server out of Patchbay's config. Every login to it is deleted and revoked.",
		Example: `  patchbay remove tickets
  patchbay remove tickets --dry-run`,
		Args:              takes(1, 1),
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.carryOut(cmd.Context(), func(p *setup.Plan) error { return p.Remove(cmd.Context(), args[0]) })
		},
	}
	o.dryRunFlag(cmd)
	return cmd
}
