package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/wire"
)

func (a *app) resourcesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "resources [URI]",
		Short: "List the resources and templates, or read one",
		Example: `  patchbay resources
  patchbay resources demo://notes/today
  patchbay resources demo://logo > logo.png`,
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeName(func(c *catalog.Catalog) []*call.Target { return c.Resources }, "uri"),
		RunE: a.withGateway(func(ctx context.Context, g *gateway.Gateway, args []string) error {
			if len(args) == 0 {
				return a.listResources(ctx, g)
			}
			return a.readResource(ctx, g, args[0])
		}),
	}
}

func (a *app) listResources(ctx context.Context, g *gateway.Gateway) error {
	c, err := a.freshCatalog(ctx, g)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(append(catalog.List("resources", c.Resources), catalog.List("resourceTemplates", c.Templates)...))
	}
	var rows [][]string
	for _, t := range slices.Concat(c.Resources, c.Templates) {
		d := t.Definition
		rows = append(rows, []string{cmp.Or(d.Text("uri"), d.Text("uriTemplate")), t.Server.Name, cmp.Or(catalog.Summary(d), d.Text("name"))})
	}
	if rows == nil {
		a.note("No server offers a resource.")
	}
	return a.printTable(rows)
}

func (a *app) readResource(ctx context.Context, g *gateway.Gateway, uri string) error {
	result, err := a.request(ctx, g, &call.Request{Method: wire.ReadResource, Name: uri})
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(result)
	}
	for _, raw := range rawjson.AsArray(result.Get("contents")) {
		part := rawjson.AsObject(raw)
		if data, mediaType, binary := binaryOf(part); !binary {
			err = a.print(part.Text("text"))
		} else if term.Is(a.stdout) {
			a.note("%s is %s of %s. Redirect the output to a file to keep it.", part.Text("uri"), text.Size(int64(len(data))), mediaType)
		} else {
			_, err = a.stdout.Write(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
