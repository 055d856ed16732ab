package cli

import (
	"bufio"
	"context"
	"net"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/auth"
	"github.com/patchbay/patchbay/internal/console"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/term"
)

type consoleOptions struct {
	*app
	address, admins string
	noBrowser, team bool
}

func (a *app) consoleCommand() *cobra.Command {
	o := &consoleOptions{app: a}
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Open a web page that shows every call, and tries any tool",
		Long: "Serve a web page with the servers, calls, conversations and approvals of all Patchbay processes, and a form for every tool. " +
			"The link that it prints signs one browser in. Ctrl-C ends it.",
		Example: `  patchbay console
  patchbay console --http 8932 --no-browser
  patchbay console --http 0.0.0.0:8932 --team --admin-group ops`,
		Args: cobra.NoArgs,
		RunE: a.withGateway(o.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.address, "http", "0", "listen at this `address` or port; 0 is any free port")
	flags.BoolVar(&o.noBrowser, "no-browser", false, "only print the link")
	flags.BoolVar(&o.team, "team", false, "let team members sign in with their tokens, and see their own calls")
	flags.StringVar(&o.admins, "admin-group", "admin", "with --team, the `group` that sees everyone's calls")
	return cmd
}

func (o *consoleOptions) run(ctx context.Context, g *gateway.Gateway, _ []string) (err error) {
	opts := console.Options{Confirmed: o.yes}
	if opts.Options, err = o.locate(); err != nil {
		return err
	}
	address := loopbackByDefault(o.address)
	if !auth.IsLoopback(address) {
		return usagef("%s can be reached from other machines, which needs --team. Or use a loopback address, and forward its port with ssh -L.", address)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return usagef("%w. Give --http a free port, or HOST:PORT.", err)
	}
	defer listener.Close()
	origin := "http://" + listener.Addr().String()
	g.Follow()
	c := console.New(g, opts)
	if err := o.announce(func() string { return c.Link(origin) }); err != nil {
		return err
	}
	return c.Serve(ctx, listener)
}

// announce hands out links. The browser gets one of its own, so that the printed one still works.
func (o *consoleOptions) announce(newLink func() string) error {
	printLink := func() error {
		if o.json {
			return o.printJSON(struct {
				URL string `json:"url"`
			}{newLink()})
		}
		return o.print(newLink())
	}
	if err := printLink(); err != nil {
		return err
	}
	o.note("The link works once, within %.0f minutes. Ctrl-C ends the console.", console.LinkLifetime.Minutes())
	if term.Is(o.stdin) {
		o.note("Press Enter for another link.")
		go func() { // a read of stdin cannot be interrupted, so this lasts until the process ends
			for lines := bufio.NewScanner(o.stdin); lines.Scan() && printLink() == nil; {
				continue
			}
		}()
	}
	return nil
}
