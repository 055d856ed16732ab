// Package cli is the patchbay command. Each subcommand has a file of its own.
package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/sandbox"
)

// Main runs the command line of this process, and returns its exit code.
func Main() int {
	sandbox.Enter()
	// A reader that leaves early, such as head, must not end the process before it has recorded its calls.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	slog.SetDefault(slog.New(plainLog{app: a}))
	return a.exit(a.root().ExecuteContext(ctx))
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "patchbay",
		Short: "Connect AI models to tools over the Model Context Protocol",
		Example: `  patchbay call system_get_info
  patchbay tools
  patchbay install codex`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		// Whatever fails before this is a fault in the command line.
		PersistentPreRun: func(*cobra.Command, []string) { a.running = true },
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	flags := root.PersistentFlags()
	flags.StringVar(&a.configFile, "config", os.Getenv("PATCHBAY_CONFIG"), "read this `file`: Patchbay's TOML, or a host's own config (also PATCHBAY_CONFIG)")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	flags.BoolVarP(&a.yes, "yes", "y", false, "confirm in advance whatever needs confirmation")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Use tools",
		a.serveCommand(),
		a.toolsCommand(),
		a.callCommand(),
		a.resourcesCommand(),
		a.promptsCommand(),
	)
	group("Put a model to work",
		a.askCommand(),
		a.chatCommand(),
	)
	group("Set up",
		a.addCommand(),
		a.removeCommand(),
		a.importCommand(),
		a.installCommand(),
		a.uninstallCommand(),
		a.secretCommand(),
		a.loginCommand(),
		a.logoutCommand(),
		a.tokenCommand(),
	)
	group("Look into things",
		a.doctorCommand(),
		a.logCommand(),
		a.consoleCommand(),
		a.approveCommand(),
	)
	group("Write tools",
		a.lintCommand(),
		a.evalCommand(),
	)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	completeFlag(root, "config", completeFiles)
	addCobrasCommands(root)
	return root
}

// version is the one that Go stamps on the binary, from the module or the checkout's tag.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
