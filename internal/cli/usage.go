package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/text"
)

const anyNumber = math.MaxInt

// takes is the Args of a command that takes so many words. Its error shows how the command is used.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) >= least && len(args) <= most {
			return nil
		}
		fault := "an argument is missing"
		if len(args) > most { // it is not quoted, as it may be part of a secret
			fault = "there are too many arguments"
		}
		example, _, _ := strings.Cut(cmd.Example, "\n")
		return fmt.Errorf("%s.\nUsage:    %s\nExample:  %s", fault, cmd.UseLine(), strings.TrimSpace(example))
	}
}

// commandGroup gives parent its subcommands, and makes a misspelt one an error.
func commandGroup(parent *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	parent.AddCommand(commands...)
	parent.Args = noOtherCommand
	if !parent.Runnable() {
		parent.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	return parent
}

func noOtherCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range parent.Commands() {
		names = append(names, cmd.Name())
	}
	return fmt.Errorf("unknown command %q for %q.%s", args[0], parent.CommandPath(), text.Suggest(args[0], names))
}

// addCobrasCommands adds help and completion, with examples and errors like those of the others.
func addCobrasCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  patchbay help install\n  patchbay help secret set"
	help.Args = func(_ *cobra.Command, args []string) error {
		cmd, rest, _ := root.Find(args)
		return noOtherCommand(cmd, rest)
	}

	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short = "Print the script that completes commands, tools and arguments in a shell"
	examples := map[string]string{
		"bash":       "  source <(patchbay completion bash)",
		"zsh":        "  source <(patchbay completion zsh)",
		"fish":       "  patchbay completion fish | source",
		"powershell": "  patchbay completion powershell | Out-String | Invoke-Expression",
	}
	for _, shell := range commandGroup(completion).Commands() {
		shell.Example = examples[shell.Name()]
		completion.Example += shell.Example + "\n"
	}
	completion.Example = strings.TrimSuffix(completion.Example, "\n")
}
