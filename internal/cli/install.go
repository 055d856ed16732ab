package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/setup"
)

func (a *app) installCommand() *cobra.Command {
	o := &planOptions{app: a}
	var in setup.Installation
	cmd := &cobra.Command{
		Use:   "install HOST",
		Short: "Put Patchbay into a host's config",
		Long:  "Put Patchbay into a host's config, and keep every other byte of it. The hosts are " + strings.Join(hosts.Names(), ", ") + ".",
		Example: `  patchbay install codex
  patchbay install claude-code --move --instructions
  patchbay install vscode --file .vscode/mcp.json --dry-run`,
		Args: oneHost,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if in.Host, in.File, err = hostConfig(args[0], in.File); err != nil {
				return err
			}
			if in.Program, err = ownPath(); err != nil {
				return err
			}
			if builtByGoRun(in.Program) {
				return usagef("this program was built by `go run`, and Go will delete it, so %s could not start it later. Run `go install ./cmd/patchbay`, and then `patchbay install %s`.", in.Host.Title, args[0])
			}
			return o.carryOut(cmd.Context(), func(p *setup.Plan) error { return p.Install(cmd.Context(), in) })
		},
	}
	fileFlag(cmd, &in.File)
	cmd.Flags().BoolVar(&in.Move, "move", false, "also move the host's servers behind Patchbay, each once it has answered there")
	cmd.Flags().BoolVar(&in.Instructions, "instructions", false, "tell the host's model to use tools and not to guess, in AGENTS.md or its like")
	o.dryRunFlag(cmd)
	return cmd
}

// ownPath returns this program's absolute path. It prefers the link by which it
// was run, because a package manager keeps that across upgrades.
func ownPath() (string, error) {
	if path, err := exec.LookPath(os.Args[0]); err == nil {
		return filepath.Abs(path)
	}
	return os.Executable()
}

// builtByGoRun reports whether program is in Go's temporary folder or its build cache.
func builtByGoRun(program string) bool {
	return regexp.MustCompile(`[/\\](go-build\d+|[0-9a-f]{64}-d)[/\\]`).MatchString(program)
}
