package cli

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/serve"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

const ballast = 6 << 20

type serveOptions struct {
	*app
	address, host string
	noAuth        bool
	only          []string
}

func (a *app) serveCommand() *cobra.Command {
	o := &serveOptions{app: a}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Offer all servers to an MCP host as one",
		Long: "Offer all servers to an MCP host as one, on stdio or on Streamable HTTP. " +
			"A server starts at its first call, and an edit of the config takes effect at once.",
		Example: `  patchbay serve --host codex
  patchbay serve --only github,files
  patchbay serve --http 8931
  patchbay serve --http 0.0.0.0:8931 --json   # for a team; needs [team] in the config`,
		Args: takes(0, 0),
		PreRun: func(*cobra.Command, []string) {
			if a.json {
				slog.SetDefault(slog.New(slog.NewJSONHandler(a.stderr, nil)))
			}
		},
		RunE: a.withGateway(o.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.address, "http", "", "serve HTTP at this `address` or port: /mcp has all servers, /mcp/NAME one")
	flags.StringVar(&o.host, "host", "", "fit the defaults to the `host` that starts Patchbay: "+strings.Join(hosts.Names(), ", "))
	flags.StringSliceVar(&o.only, "only", nil, "offer only these `servers`, separated by commas")
	flags.BoolVar(&o.noAuth, "no-auth", false, "with --http, let any program on this machine in without a token")
	completeFlag(cmd, "host", completeFrom(hosts.Names))
	completeFlag(cmd, "only", completeFrom(a.serverNames))
	return cmd
}

func (o *serveOptions) run(ctx context.Context, g *gateway.Gateway, _ []string) error {
	terms, err := o.terms()
	if err != nil {
		return err
	}
	if terms.Only, err = o.group(g); err != nil {
		return err
	}
	server := &serve.Server{Gateway: g, Terms: terms}
	// A gateway keeps so little that it would collect garbage every few hundred calls. This
	// slice is never touched, so it takes no memory, but it counts when the next collection is planned.
	defer runtime.KeepAlive(make([]byte, ballast))
	g.Follow()
	if o.address != "" {
		return o.serveHTTP(ctx, server)
	}
	if term.Is(o.stdin) {
		o.note("Patchbay is waiting for an MCP host on stdin. `patchbay install HOST` has one start it; Ctrl-C ends it.")
	}
	return server.Stdio(ctx, o.stdin, o.stdout)
}

func (o *serveOptions) terms() (terms call.Caller, err error) {
	if o.host != "" {
		host, err := hosts.Find(o.host)
		if err != nil {
			return terms, withCode(exitUsage, err)
		}
		fit := host.Serving
		if terms = (call.Caller{PageBytes: fit.PageBytes, OwnSearch: fit.OwnSearch, Patience: fit.Patience}); fit.Asks {
			terms.Stance = call.HostAsks
		}
	}
	if o.yes {
		terms.Stance = call.Confirmed
	}
	return terms, nil
}

// group returns the servers of --only. An empty value, as from an unset variable, must not mean all.
func (o *serveOptions) group(g *gateway.Gateway) (names []string, err error) {
	if o.only != nil && len(o.only) == 0 {
		return nil, usagef("--only names no server. Give it some, as in --only github,files.")
	}
	for _, name := range o.only {
		if name = strings.TrimSpace(name); !slices.Contains(g.Servers(), name) {
			return nil, usagef("--only names %q, which is not an enabled server in %s.%s", name, g.Config().File, text.Suggest(name, g.Servers()))
		}
		names = append(names, name)
	}
	return names, nil
}

func (o *serveOptions) serveHTTP(ctx context.Context, server *serve.Server) error {
	gate, err := o.gate(server.Gateway, !o.noAuth)
	if err != nil {
		return err
	}
	address, err := loopbackByDefault(o.address)
	if err != nil {
		return err
	}
	listener, scheme, err := listen(gate, address)
	if err != nil {
		return err
	}
	advice := "Clients need a bearer token: `patchbay token` prints yours, and `patchbay token create USER` makes a team member's."
	if o.noAuth {
		advice = "Any program on this machine may use it."
	}
	slog.Info(fmt.Sprintf("serving %s://%s/mcp  %s", scheme, listener.Addr(), advice))
	return server.HTTP(ctx, listener, gate)
}
