package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/pin"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

type toolsOptions struct {
	*app
	request string
	limit   int
}

func (a *app) toolsCommand() *cobra.Command {
	o := &toolsOptions{app: a}
	cmd := &cobra.Command{
		Use:   "tools [TOOL]",
		Short: "List the tools, show one, or search them",
		Long: "List the tools of every server, or show one tool with its arguments. The servers are asked anew, so an edited one shows its change. " +
			"--search ranks the tools as a model's search would, and starts only the servers whose lists are not cached.",
		Example: `  patchbay tools
  patchbay tools files_read
  patchbay tools --search "find a file by name"
  patchbay tools --json`,
		SuggestFor:        []string{"list", "ls"},
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeTools,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("search") || cmd.Flags().Changed("limit") {
				return a.withGateway(o.search)(cmd, args)
			}
			return a.withGateway(o.run)(cmd, args)
		},
	}
	cmd.Flags().StringVarP(&o.request, "search", "s", "", "list the tools that fit this `request`, best first")
	cmd.Flags().IntVar(&o.limit, "limit", 10, "with --search, list up to `N` tools")
	return cmd
}

func (o *toolsOptions) search(ctx context.Context, g *gateway.Gateway, args []string) error {
	switch {
	case len(args) > 0 || strings.TrimSpace(o.request) == "":
		return usagef(`--search takes one request, in quotes, as in --search "find a file by name".`)
	case o.limit < 1:
		return usagef("--limit is %d, which leaves no tool to list. Give 1 or more.", o.limit)
	}
	caller := o.caller()
	caller.Patience = time.Hour // each server's startup_timeout_sec ends the wait
	status := o.showStatus("Searching")
	tools := g.Rank(ctx, caller, o.request, o.limit)
	if status.clear(); ctx.Err() != nil {
		return ctx.Err()
	}
	if c := g.Known(caller); len(c.Served) == 0 && slices.ContainsFunc(c.Sources, func(s catalog.Source) bool { return s.Listing == nil }) {
		return withCode(exitUnreachable, errReported)
	}
	if len(tools) == 0 {
		o.note("No tool matches. Try other words; `patchbay tools` lists them all.")
	}
	return o.list(tools)
}

func (o *toolsOptions) run(ctx context.Context, g *gateway.Gateway, args []string) error {
	if len(args) == 1 {
		t, err := g.Find(ctx, call.Tool(o.caller(), args[0], nil))
		if err != nil {
			return err
		}
		return o.show(ctx, g, t)
	}
	c, err := o.freshCatalog(ctx, g)
	if err != nil {
		return err
	}
	if err := o.list(c.Tools); err != nil {
		return err
	}
	for _, t := range slices.Concat(c.Held, c.Tools) {
		if t.Changed {
			o.note("%s has changed since it was approved. `patchbay approve %s` shows how.", t.Name, pin.ID(t.Server.Name, t.Original))
		}
	}
	return nil
}

func (o *toolsOptions) list(tools []*call.Target) error {
	if o.json {
		return o.printJSON(catalog.List("tools", tools))
	}
	var rows [][]string
	for _, t := range tools {
		rows = append(rows, []string{t.Name, t.Class.String(), catalog.Summary(t.Definition)})
	}
	return o.printTable(rows)
}

func (o *toolsOptions) show(ctx context.Context, g *gateway.Gateway, t *call.Target) error {
	if o.json {
		return o.list([]*call.Target{t})
	}
	if err := o.print(fmt.Sprintf("%s: a %s tool of server %q\n\n%s\n\n", t.Name, t.Class, t.Server.Name, strings.TrimSpace(t.Definition.Text("description")))); err != nil {
		return err
	}
	input := t.Definition.Object("inputSchema")
	required := rawjson.Strings(input.Get("required"))
	var page strings.Builder
	for _, property := range input.Object("properties") {
		fmt.Fprintf(&page, "  %s\n", describeArgument(property, slices.Contains(required, property.Name)))
	}
	fmt.Fprintf(&page, "\npatchbay call %s", t.Name)
	for _, argument := range rawjson.AsObject(t.Schema().Example()) {
		fmt.Fprintf(&page, " %s=…", argument.Name)
	}
	if t.Changed {
		changes, err := g.Pins().Changes(ctx)
		if err != nil {
			return err
		}
		for _, change := range changes {
			if change.ID == pin.ID(t.Server.Name, t.Original) {
				fmt.Fprintf(&page, "\n\nIt has changed. `patchbay approve %s` accepts this:\n%s", change.ID, change.Diff)
			}
		}
	}
	return o.print(strings.TrimLeft(page.String(), "\n"))
}

func describeArgument(property rawjson.Member, required bool) string {
	definition := rawjson.AsObject(property.Value)
	var facts []string
	if definition.Has("enum") {
		facts = append(facts, "one of "+string(rawjson.Canonical(definition.Get("enum"))))
	} else if definition.Has("type") {
		facts = append(facts, rawjson.Plain(rawjson.Canonical(definition.Get("type"))))
	}
	if required {
		facts = append(facts, "required")
	} else if definition.Has("default") {
		facts = append(facts, "default "+string(rawjson.Canonical(definition.Get("default"))))
	}
	line := property.Name
	if facts != nil {
		line += " (" + strings.Join(facts, ", ") + ")"
	}
	if description := text.OneLine(definition.Text("description")); description != "" {
		line += ": " + description
	}
	return line
}
