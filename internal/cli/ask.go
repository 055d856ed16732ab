package cli

import (
	"context"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/agent"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/prompt"
	"github.com/patchbay/patchbay/internal/term"
)

// slowPipe is how long stdin stays open before the user is told that it is being waited for.
const slowPipe = 3 * time.Second

func (a *app) askCommand() *cobra.Command {
	var o agentOptions
	cmd := &cobra.Command{
		Use:   "ask QUESTION",
		Short: "Have a model answer a question with your tools",
		Long: `Have a model answer a question with your tools. The answer goes to stdout, and the steps to stderr.

Piped text or a piped image goes with the question. @URI attaches a resource, and a leading /NAME runs a prompt.
Any call but a read needs your confirmation.`,
		Example: `  patchbay ask "What OS version am I running?"
  patchbay ask --model qwen3 --base-url http://localhost:11434/v1 "Which files here are the largest?"
  git diff | patchbay ask "Write a commit message for this"
  patchbay ask --continue --trace "And how much memory?"`,
		RunE: a.withGateway(func(ctx context.Context, g *gateway.Gateway, words []string) error {
			return a.ask(ctx, g, &o, strings.Join(words, " "))
		}),
	}
	o.addFlags(cmd)
	return cmd
}

func (a *app) ask(ctx context.Context, g *gateway.Gateway, o *agentOptions, question string) error {
	keyboard := a.stdin
	if !term.Is(keyboard) && term.Is(a.stderr) { // the end of a pipeline can still ask
		if tty, err := openKeyboard(); err == nil {
			defer tty.Close()
			keyboard = tty
		}
	}
	worker, _, err := a.newAgent(ctx, g, o, prompt.Open(keyboard, a.stderr))
	if err != nil {
		return err
	}
	input, err := a.readPiped(ctx)
	if err != nil {
		return err
	}
	a.awaitServers(ctx, worker)
	return worker.Ask(ctx, agent.Question{Text: question, Input: input})
}

func openKeyboard() (*os.File, error) {
	if runtime.GOOS == "windows" {
		return os.OpenFile("CONIN$", os.O_RDWR, 0)
	}
	return os.Open("/dev/tty")
}

// readPiped returns stdin, unless that is a terminal. It stops once there is too much.
func (a *app) readPiped(ctx context.Context) ([]byte, error) {
	if term.Is(a.stdin) {
		return nil, nil
	}
	defer time.AfterFunc(slowPipe, func() { a.note("Waiting for the piped input to end. If there is none, add < %s.", os.DevNull) }).Stop()
	data, err := term.ReadAll(ctx, a.stdin, agent.MaxInput+1)
	if err != nil {
		return nil, usagef("the piped input cannot be read: %w.", err)
	}
	return data, nil
}
