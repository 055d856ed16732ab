package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

func (a *app) promptsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "prompts [NAME [key=value…]]",
		Short: "List the prompts, or fill one in",
		Example: `  patchbay prompts
  patchbay prompts tickets_triage project=web`,
		ValidArgsFunction: a.completeName(func(c *catalog.Catalog) []*call.Target { return c.Prompts }, "name"),
		RunE: a.withGateway(func(ctx context.Context, g *gateway.Gateway, args []string) error {
			if len(args) == 0 {
				return a.listPrompts(ctx, g)
			}
			return a.getPrompt(ctx, g, args[0], args[1:])
		}),
	}
}

func (a *app) listPrompts(ctx context.Context, g *gateway.Gateway) error {
	c, err := a.freshCatalog(ctx, g)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(catalog.List("prompts", c.Prompts))
	}
	var rows [][]string
	for _, t := range c.Prompts {
		usage := []string{t.Name}
		for _, raw := range rawjson.AsArray(t.Definition.Get("arguments")) {
			if argument := rawjson.AsObject(raw); argument.Bool("required") {
				usage = append(usage, argument.Text("name")+"=…")
			} else {
				usage = append(usage, "["+argument.Text("name")+"=…]")
			}
		}
		rows = append(rows, []string{strings.Join(usage, " "), catalog.Summary(t.Definition)})
	}
	if rows == nil {
		a.note("No server offers a prompt.")
	}
	return a.printTable(rows)
}

func (a *app) getPrompt(ctx context.Context, g *gateway.Gateway, name string, words []string) error {
	pairs, err := parsePairs(words)
	if err != nil {
		return err
	}
	result, err := a.request(ctx, g, &call.Request{Method: wire.GetPrompt, Name: name, Args: withPairs(nil, pairs, untyped())})
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(result)
	}
	messages := rawjson.AsArray(result.Get("messages"))
	for _, raw := range messages {
		message := rawjson.AsObject(raw)
		said, blocks := call.Split(call.Content(message.Get("content")))
		if len(messages) > 1 {
			said = message.Text("role") + ": " + said
		}
		if err := cmp.Or(a.print(said), a.showBlocks(blocks, "", "")); err != nil {
			return err
		}
	}
	return nil
}
