package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/lint"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

type lintOptions struct {
	*app
	strict bool
}

type lintReport struct {
	Tools    int            `json:"tools"`
	Errors   int            `json:"errors"`
	Advice   int            `json:"advice"`
	Findings []lint.Finding `json:"findings"`
}

func (r *lintReport) check(server string, definitions []rawjson.Value) {
	r.Tools, r.Findings = r.Tools+len(definitions), append(r.Findings, lint.Check(server, definitions)...)
	r.Errors, r.Advice = lint.Count(r.Findings, lint.Error), lint.Count(r.Findings, lint.Advice)
}

func (a *app) lintCommand() *cobra.Command {
	o := &lintOptions{app: a}
	cmd := &cobra.Command{
		Use:   "lint [SERVER|FILE]",
		Short: "Check tool definitions, and say how to fix them",
		Long: "Check the tools of one server, of every server, or in a file that holds a tools/list result (- is stdin). " +
			"An error is what a model provider or a host would refuse, and makes the exit code 1. Advice is what makes a model choose or call a tool badly.",
		Example: `  patchbay lint
  patchbay lint tickets --strict
  patchbay lint tools.json --json`,
		Args: takes(0, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return a.serverNames(), cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			// A path needs no config. A bare word is first a server, since its program may lie here under the same name.
			if len(args) == 1 && (args[0] == "-" || strings.ContainsAny(args[0], `./\`) && exists(args[0])) {
				return o.lintFile(cmd.Context(), args[0])
			}
			return a.withGateway(o.run)(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&o.strict, "strict", false, "exit with 1 for advice too")
	return cmd
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func (o *lintOptions) lintFile(ctx context.Context, file string) error {
	definitions, err := o.readTools(ctx, file)
	if err != nil {
		return err
	}
	var report lintReport
	report.check("", definitions)
	return o.show(report)
}

func (o *lintOptions) run(ctx context.Context, g *gateway.Gateway, args []string) error {
	caller := o.caller()
	if caller.Only = args; len(args) == 1 && !slices.Contains(g.Servers(), args[0]) {
		if exists(args[0]) {
			return o.lintFile(ctx, args[0])
		}
		return usagef("%q is neither a file nor an enabled server in %s.%s", args[0], g.Config().File, text.Suggest(args[0], g.Servers()))
	}
	failed, err := o.refresh(ctx, g, caller)
	if err != nil {
		return err
	}
	var report lintReport
	for _, source := range g.Known(caller).Sources {
		if !source.Own && failed[source.Config.Name] == nil {
			report.check(source.Config.Name, lint.AsServed(source))
		}
	}
	if len(failed) == 0 {
		return o.show(report)
	}
	if report.Tools > 0 {
		_ = o.show(report) // the servers that were not checked decide the exit code
	}
	return call.Errorf(call.Unreachable, "%s could not be checked. `patchbay doctor` finds out why.", text.Count(len(failed), "server"))
}

func (o *lintOptions) show(report lintReport) (err error) {
	if o.json {
		err = o.printJSON(report)
	} else {
		err = o.print(report.String())
	}
	if report.Errors > 0 || o.strict && report.Advice > 0 {
		return errReported
	}
	return err
}

func (r *lintReport) String() string {
	var page strings.Builder
	heading := ""
	for _, f := range r.Findings {
		subject := cmp.Or(f.Tool, "The whole list")
		if f.Server != "" {
			subject += " (server " + f.Server + ")"
		}
		if subject != heading {
			fmt.Fprintf(&page, "\n%s\n", text.OneLine(subject))
			heading = subject
		}
		fmt.Fprintf(&page, "  %s [%s]: %s\n    Fix: %s\n", f.Severity, f.Rule, text.OneLine(f.Problem), text.OneLine(f.Fix))
	}
	verdict := "no findings"
	if len(r.Findings) > 0 {
		verdict = text.Count(r.Errors, "error") + " and " + text.Count(r.Advice, "piece") + " of advice"
	}
	fmt.Fprintf(&page, "\nChecked %s: %s.", text.Count(r.Tools, "tool"), verdict)
	return term.Safe(strings.TrimLeft(page.String(), "\n"))
}
