package cli

import (
	"bufio"
	"context"
	"net"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/auth"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/console"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/weburl"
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
	address, err := loopbackByDefault(o.address)
	if err != nil {
		return err
	}
	gate := new(auth.Gate)
	if o.team {
		if gate, err = o.gate(g, true); err != nil {
			return err
		}
		opts.Team = &console.Team{Gate: gate, Admins: o.admins}
	} else if !weburl.IsLoopback(address) {
		return usagef("%s can be reached from other machines, which needs --team. Or use a loopback address, and forward its port with ssh -L.", address)
	}
	listener, scheme, err := listen(gate, address)
	if err != nil {
		return err
	}
	defer listener.Close()
	origin := scheme + "://" + reachable(listener.Addr(), gate.Team)
	c := console.New(g, opts)
	if o.team { // its output may go to a log, where a link would make any reader the owner
		o.note("Members sign in with their tokens, and you with the one that `patchbay token` prints.")
		err = o.printLink(origin)
	} else {
		err = o.handOut(func() string { return c.Link(origin) })
	}
	if err != nil {
		return err
	}
	g.Follow()
	return c.Serve(ctx, listener)
}

// reachable returns the host and port under which a browser finds a listener.
func reachable(address net.Addr, team config.Team) string {
	host, port, _ := net.SplitHostPort(address.String())
	if named, err := url.Parse(team.URL); err == nil && named.Host != "" && team.TLSCert != "" {
		host = named.Hostname() // the name in the certificate
	} else if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return net.JoinHostPort(host, port)
}

func (o *consoleOptions) printLink(link string) error {
	if o.json {
		link = string(rawjson.Object{}.WithText("url", link).Value())
	}
	return o.print(link)
}

// handOut prints and opens links. The browser gets one of its own, so that the printed one still works.
func (o *consoleOptions) handOut(newLink func() string) error {
	if err := o.printLink(newLink()); err != nil {
		return err
	}
	o.note("The link works once, within %.0f minutes. Ctrl-C ends the console.", console.LinkLifetime.Minutes())
	if !o.noBrowser {
		openBrowser(newLink()) // if there is none, the printed link serves
	}
	if term.Is(o.stdin) {
		o.note("Press Enter for another link.")
		term.RunOnInBackground()
		go func() { // a read of stdin cannot be interrupted, so this may last until the process ends
			for lines := bufio.NewScanner(o.stdin); lines.Scan(); {
				_ = o.printLink(newLink())
			}
		}()
	}
	return nil
}
