package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
)

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails only for a flag that was not defined
}

func completeFiles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// completeFrom completes a word with what list returns once it is needed.
func completeFrom(list func() []string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return list(), cobra.ShellCompDirectiveNoFileComp
	}
}

// serverNames lists the config's servers, or nothing if it does not load.
func (a *app) serverNames() []string {
	g, err := a.open()
	if err != nil {
		return nil
	}
	defer g.Close()
	return slices.Sorted(maps.Keys(g.Config().Servers))
}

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

func (a *app) completeTools(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.completeName(func(c *catalog.Catalog) []*call.Target { return c.Tools }, "name")(cmd, args, typed)
}

func (a *app) completeCall(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return a.completeTools(cmd, args, typed)
	}
	properties := func(c *catalog.Catalog) rawjson.Object {
		if t := c.Find(call.Tools, args[0]); t != nil {
			return t.Definition.Object("inputSchema").Object("properties")
		}
		return nil
	}
	if key, _, ok := strings.Cut(typed, "="); ok {
		pairs := a.complete(cmd, func(c *catalog.Catalog) []string { return everyPair(key, properties(c).Object(key)) })
		if pairs == nil {
			return completeFiles(cmd, args, typed)
		}
		return pairs, cobra.ShellCompDirectiveNoFileComp
	}
	return a.complete(cmd, func(c *catalog.Catalog) (keys []string) {
		for _, property := range properties(c) {
			key := property.Name + "="
			if strings.HasPrefix(key, typed) && !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, key) }) {
				keys = append(keys, cobra.CompletionWithDesc(key, catalog.Summary(rawjson.AsObject(property.Value))))
			}
		}
		return keys
	}), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// everyPair returns key=value for each value of a property that has only a few.
func everyPair(key string, property rawjson.Object) (pairs []string) {
	if property.Text("type") == "boolean" {
		return []string{key + "=true", key + "=false"}
	}
	for _, value := range rawjson.AsArray(property.Get("enum")) {
		pairs = append(pairs, key+"="+rawjson.Plain(value))
	}
	return pairs
}
