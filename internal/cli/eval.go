package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/eval"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

type evalOptions struct {
	*app
	toolsFile string
	model     model.Choice
}

// configured is the value of a --model that names none.
const configured = "configured"

func (a *app) evalCommand() *cobra.Command {
	o := &evalOptions{app: a}
	cmd := &cobra.Command{
		Use:   "eval CASES",
		Short: "Score how often the right tool is chosen for typical requests",
		Long: "Score how often tool search, or the configured model, chooses a right tool, and list the misses. No tool is run.\n\n" +
			"CASES is a file (- is stdin) with a request and its right tools on each line:\n" +
			`  {"query": "how full is my disk?", "tools": ["system_get_info"]}`,
		Example: `  patchbay eval cases.jsonl
  patchbay eval cases.jsonl --tools tools.json --json
  patchbay eval cases.jsonl --model
  patchbay eval cases.jsonl --model=qwen3 --base-url http://localhost:11434/v1`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 && o.model.Name == configured {
				return errors.New("eval takes one file of cases. To name a model, write --model=NAME")
			}
			return takes(1, 1)(cmd, args)
		},
		ValidArgsFunction: completeFiles,
		RunE:              a.withGateway(o.run),
	}
	cmd.Flags().StringVar(&o.toolsFile, "tools", "", "choose among the tools in this tools/list `file`, in place of the servers'")
	completeFlag(cmd, "tools", completeFiles)
	addModelFlags(cmd, &o.model)
	byModel := cmd.Flags().Lookup("model")
	byModel.NoOptDefVal, byModel.Usage = configured, "score the configured model, or with --model=`NAME` another, by one request for each case"
	return cmd
}

func (o *evalOptions) run(ctx context.Context, g *gateway.Gateway, args []string) error {
	data, err := o.readInput(ctx, args[0], maxInputBytes)
	if err != nil {
		return err
	}
	tools, err := o.tools(ctx, g)
	if err != nil {
		return err
	}
	cases, err := eval.ParseCases(data, eval.Names(tools))
	if err != nil {
		return usagef("%s: %w", args[0], err)
	}
	choose, err := o.chooser(g, tools)
	if err != nil {
		return err
	}
	status, done := o.showStatus("Scoring"), 0
	report, err := eval.Run(ctx, cases, func(ctx context.Context, query string) ([]string, error) {
		done++
		status.set(fmt.Sprintf("Case %d of %d", done, len(cases)))
		return choose(ctx, query)
	})
	if status.clear(); err == nil {
		return o.show(report)
	}
	// What a model has answered so far was paid for. A script, though, must not take a part for the whole.
	if report.Cases > 0 && !o.json {
		_ = o.show(report)
	}
	return withCode(exitUnreachable, err)
}

func (o *evalOptions) tools(ctx context.Context, g *gateway.Gateway) ([]rawjson.Value, error) {
	if o.toolsFile != "" {
		return o.readTools(ctx, o.toolsFile)
	}
	c, err := o.freshCatalog(ctx, g)
	if err != nil {
		return nil, err
	}
	return catalog.Definitions(c.Served), nil
}

// chooser gives a model every tool or, above max_tools, as many of those that search ranks first.
func (o *evalOptions) chooser(g *gateway.Gateway, tools []rawjson.Value) (eval.Chooser, error) {
	cfg, finder := g.Config(), g.Finder(tools)
	best := func(limit int) eval.Source {
		return func(ctx context.Context, query string) ([]rawjson.Value, error) {
			hits, err := finder.Find(ctx, query, limit, nil)
			ranked := make([]rawjson.Value, len(hits))
			for i, hit := range hits {
				ranked[i] = tools[hit.Doc]
			}
			return ranked, err
		}
	}
	choice := o.model
	if choice == (model.Choice{}) {
		return eval.ByRank(best(eval.Depth)), nil
	}
	if choice.Name == configured {
		choice.Name = ""
	}
	client, err := modelClient(cfg, choice)
	if err != nil {
		return nil, err
	}
	offered := func(context.Context, string) ([]rawjson.Value, error) { return tools, nil }
	if cfg.MaxTools > 0 && len(tools) > cfg.MaxTools {
		offered = best(cfg.MaxTools)
	}
	return eval.ByModel(client, cfg.Instructions, offered), nil
}

func (o *evalOptions) show(report eval.Report) error {
	if o.json {
		return o.printJSON(report)
	}
	var page strings.Builder
	for _, miss := range report.Misses {
		wanted, chosen := strings.Join(miss.Tools, " or "), "nothing"
		if miss.Rank > 0 {
			wanted += fmt.Sprintf(" (in place %d)", miss.Rank)
		}
		if len(miss.Chosen) > 0 {
			chosen = strings.Join(miss.Chosen, ", ")
		}
		fmt.Fprintf(&page, "%s\n  wanted: %s\n  chosen: %s\n\n", text.Clip(text.OneLine(miss.Query), 200), wanted, chosen)
	}
	fmt.Fprintf(&page, "%s: a right tool came first in %.1f%%, and among the first five in %.1f%%.",
		text.Count(report.Cases, "case"), 100*report.HitAt1, 100*report.HitAt5)
	return o.print(page.String())
}
