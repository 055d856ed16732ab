package cli

import (
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/secret"
)

// An app is what all commands share: the streams and the global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	configFile string
	json, yes  bool
	// running says that the command line was understood.
	running bool
}

// locate finds the config, the state and the secrets. It reads and creates nothing.
func (a *app) locate() (gateway.Options, error) {
	home, err := config.FindHome()
	if err != nil {
		return gateway.Options{}, withCode(exitUsage, err)
	}
	// PATCHBAY_HOME promises that all state is in one folder.
	vault := secret.Vault{Dir: filepath.Join(home.State, "secrets"), NoKeyring: os.Getenv("PATCHBAY_HOME") != ""}
	source := config.Source{File: home.Config, Optional: true, Dialect: hosts.DialectOf, Secret: vault.Get}
	if a.configFile != "" {
		source.Optional = false
		source.File, err = filepath.Abs(a.configFile)
	}
	return gateway.Options{Source: source, Home: home, Vault: vault, Version: version()}, err
}

// open loads the config, and shows its warnings. The caller must close the gateway.
func (a *app) open() (*gateway.Gateway, error) {
	opts, err := a.locate()
	if err != nil {
		return nil, err
	}
	g, err := gateway.Open(opts)
	if err != nil {
		return nil, withCode(exitUsage, err)
	}
	for _, warning := range g.Config().Warnings {
		slog.Warn(warning)
	}
	return g, nil
}

// withGateway makes a command's RunE of a function that needs the gateway.
func (a *app) withGateway(run func(ctx context.Context, g *gateway.Gateway, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		g, err := a.open()
		if err != nil {
			return err
		}
		defer g.Close()
		return run(cmd.Context(), g, args)
	}
}

// caller is the person at the command line, who gets every tool and each result whole.
func (a *app) caller() *call.Caller {
	caller := &call.Caller{Door: "cli", Whole: true, OwnSearch: true}
	if a.yes {
		caller.Stance = call.Confirmed
	}
	return caller
}
