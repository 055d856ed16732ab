package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
)

// complete offers what choose finds in the catalog. A cached server is not started for it.
func (a *app) complete(cmd *cobra.Command, choose func(*catalog.Catalog) []string) []string {
	g, err := a.open()
	if err != nil {
		return nil
	}
	defer g.Close()
	caller := a.caller()
	caller.Patience = slow
	choices := choose(g.Catalog(cmd.Context(), caller))
	for i := range choices {
		choices[i] = term.Safe(strings.ReplaceAll(choices[i], "\n", " "))
	}
	return choices
}

// completeName completes a command's first word with the key of each definition in a list.
func (a *app) completeName(list func(*catalog.Catalog) []*call.Target, key string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return a.complete(cmd, func(c *catalog.Catalog) (names []string) {
			for _, t := range list(c) {
				if name := t.Definition.Text(key); len(args) == 0 && strings.HasPrefix(name, typed) {
					names = append(names, cobra.CompletionWithDesc(name, catalog.Summary(t.Definition)))
				}
			}
			return names
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) completeCall(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return a.completeName(func(c *catalog.Catalog) []*call.Target { return c.Tools }, "name")(cmd, args, typed)
	}
	if strings.Contains(typed, "=") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return a.complete(cmd, func(c *catalog.Catalog) (keys []string) {
		t := c.Find(call.Tools, args[0])
		if t == nil {
			return nil
		}
		for _, property := range t.Definition.Object("inputSchema").Object("properties") {
			key := property.Name + "="
			if strings.HasPrefix(key, typed) && !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, key) }) {
				keys = append(keys, cobra.CompletionWithDesc(key, catalog.Summary(rawjson.AsObject(property.Value))))
			}
		}
		return keys
	}), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
