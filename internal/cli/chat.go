package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/chat"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/prompt"
)

// listedConversations is how many --list shows.
const listedConversations = 50

func (a *app) chatCommand() *cobra.Command {
	var o agentOptions
	var list bool
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk with a model that has your tools",
		Long:  "Talk with a model that has your tools. Without a terminal, each line of stdin is a message.\n\n" + chat.Help,
		Example: `  patchbay chat
  patchbay chat --model qwen3 --base-url http://localhost:11434/v1
  patchbay chat --continue
  patchbay chat --list`,
		Args: takes(0, 0),
		RunE: a.withGateway(func(ctx context.Context, g *gateway.Gateway, _ []string) error {
			if list {
				return a.listConversations(ctx, g)
			}
			return a.chat(ctx, g, &o)
		}),
	}
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&list, "list", false, "list the latest saved conversations")
	return cmd
}

func (a *app) chat(ctx context.Context, g *gateway.Gateway, o *agentOptions) error {
	// Ctrl-C ends ctx, but not a chat on a terminal.
	lasting, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(lasting, stop) // a second signal kills
	terminal := prompt.Open(a.stdin, a.stderr)
	worker, printer, err := a.newAgent(lasting, g, o, terminal)
	if err != nil {
		return err
	}
	where, err := a.locate()
	if err != nil {
		return err
	}
	g.Follow()
	if a.awaitServers(ctx, worker); ctx.Err() != nil {
		return ctx.Err()
	}
	c := &chat.Chat{Agent: worker, Printer: printer, HistoryFile: filepath.Join(where.Home.State, "chat-history.jsonl")}
	if terminal == nil {
		return c.Play(ctx, a.stdin)
	}
	return c.Run(lasting, a.stdin.(*os.File))
}

func (a *app) listConversations(ctx context.Context, g *gateway.Gateway) error {
	summaries, err := archive(g).List(ctx, listedConversations)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(summaries)
	}
	var rows [][]string
	for _, s := range summaries {
		rows = append(rows, []string{s.ID, s.Updated.Local().Format(time.DateTime), s.Title})
	}
	if rows == nil {
		a.note("No conversation is saved.")
	}
	return a.printTable(rows)
}
