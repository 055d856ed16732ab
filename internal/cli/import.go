package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/setup"
)

func (a *app) importCommand() *cobra.Command {
	o := &planOptions{app: a}
	var file string
	cmd := &cobra.Command{
		Use:   "import [HOST|FILE]",
		Short: "Copy servers from hosts' configs into Patchbay's",
		Long: "Copy the servers of one host, of a file, or of every installed host into Patchbay's config. " +
			"Duplicates are merged, tokens become secrets, and restrictions come along. The hosts' files are not changed.",
		Example: `  patchbay import
  patchbay import cursor --dry-run
  patchbay import .mcp.json`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			host, path, err := hostOrFile(args, file)
			if err != nil {
				return err
			}
			return o.carryOut(cmd.Context(), func(p *setup.Plan) error { return p.Import(cmd.Context(), host, path) })
		},
	}
	fileFlag(cmd, &file)
	cmd.Flags().BoolVar(&o.noCheck, "no-check", false, "do not start the servers to learn their tools")
	o.dryRunFlag(cmd)
	return cmd
}
