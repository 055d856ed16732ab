package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/term"
)

type loginOptions struct {
	user      string
	scopes    []string
	noBrowser bool
}

func (a *app) loginCommand() *cobra.Command {
	var o loginOptions
	cmd := &cobra.Command{
		Use:   "login SERVER",
		Short: "Log in to a remote server with OAuth",
		Long: "Log in to a remote server with OAuth, in your browser. The login is kept with your secrets and refreshed by itself, " +
			"and a gateway that is running starts to use it. If the server has asked for more scopes since the last login, this one adds them.",
		Example: `  patchbay login tickets
  patchbay login tickets --no-browser
  patchbay login tickets --scope tickets:write
  patchbay login tickets --user alice --no-browser`,
		Args:              takes(1, 1),
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE:              a.withGateway(func(ctx context.Context, g *gateway.Gateway, args []string) error { return a.login(ctx, g, args[0], o) }),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.noBrowser, "no-browser", false, "show the page's address, to open on any machine, and read the answer from stdin")
	flags.StringSliceVar(&o.scopes, "scope", nil, "ask for this `scope` too")
	flags.StringVar(&o.user, "user", "", "make the login for this `user` of serve --http")
	return cmd
}

func (a *app) login(ctx context.Context, g *gateway.Gateway, name string, o loginOptions) error {
	grant, err := g.Authorize(ctx, name, o.user, oauth.Request{Scopes: o.scopes, Visit: func(page string, paste func(string) error) {
		a.visit(page, paste, o.noBrowser)
	}})
	if err != nil {
		if call.KindOf(err) != 0 || errors.Is(err, context.Canceled) {
			return err
		}
		kind := call.Unreachable
		if errors.Is(err, oauth.ErrDenied) {
			kind = call.Denied
		}
		return call.Errorf(kind, "the login to server %q failed: %s.", name, g.Masker().Text(strings.TrimSuffix(err.Error(), ".")))
	}
	// A listing shows that the token works, and caches the tools.
	if g.Config().Servers[name].On() {
		caller := a.caller()
		caller.User = o.user
		if err := g.Refresh(ctx, caller, name)[name]; err != nil {
			return fmt.Errorf("the login was stored, but %w", err)
		}
	}
	if a.json {
		return a.printJSON(grant)
	}
	a.note("Logged in to %s, through %s.", name, grant.Issuer)
	return nil
}

func (a *app) visit(page string, paste func(string) error, noBrowser bool) {
	noBrowser = noBrowser || !openBrowser(page)
	if noBrowser {
		a.note("Open this page in a browser, on any machine:\n\n  %s\n\nOn another machine, the login ends at a page that does not load. Paste that page's address here.", page)
	} else {
		a.note("Log in in your browser. If it does not open, go to:\n\n  %s\n\nWaiting. If this machine has no browser, stop and add --no-browser.", page)
	}
	if !noBrowser && !term.Is(a.stdin) {
		return
	}
	go func() { // a read of stdin cannot be interrupted, so this may last until the process ends
		for lines := bufio.NewScanner(a.stdin); lines.Scan(); {
			if strings.TrimSpace(lines.Text()) == "" {
				continue
			}
			err := paste(lines.Text())
			if err == nil {
				return
			}
			a.note("patchbay: %v.", err)
		}
	}()
}

// openBrowser reports whether a browser could be started on page.
func openBrowser(page string) bool {
	browser := browserCommand(page)
	return browser.Start() == nil && browser.Process.Release() == nil // it may well outlive this process
}

func browserCommand(page string) *exec.Cmd {
	switch browser := os.Getenv("BROWSER"); {
	case browser != "":
		return exec.Command(browser, page)
	case runtime.GOOS == "darwin":
		return exec.Command("open", page)
	case runtime.GOOS == "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", page)
	}
	return exec.Command("xdg-open", page)
}
