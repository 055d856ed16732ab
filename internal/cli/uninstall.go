package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/setup"
)

func (a *app) uninstallCommand() *cobra.Command {
	o := &planOptions{app: a}
	var file string
	cmd := &cobra.Command{
		Use:   "uninstall HOST",
		Short: "Take Patchbay out of a host's config",
		Long:  "Take Patchbay out of a host's config, give back the servers that were moved, and remove the instructions. Edits that you have made since are kept.",
		Example: `  patchbay uninstall codex
  patchbay uninstall vscode --file .vscode/mcp.json`,
		Args: oneHost,
		RunE: func(cmd *cobra.Command, args []string) error {
			host, path, err := hostConfig(args[0], file)
			if err != nil {
				return err
			}
			return o.carryOut(cmd.Context(), func(p *setup.Plan) error { return p.Uninstall(host, path) })
		},
	}
	fileFlag(cmd, &file)
	o.dryRunFlag(cmd)
	return cmd
}
