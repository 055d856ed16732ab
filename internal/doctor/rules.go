package doctor

import (
	"maps"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/text"
)

// checkRules finds the rules that a slip keeps from ever applying. Nothing else
// shows that: a misspelt denial just lets its calls through.
func (x *exam) checkRules(rules []config.Rule, known *catalog.Catalog) {
	if slices.ContainsFunc(x.patients, func(p *patient) bool { return p.status != OK && p.status != Disabled }) {
		return // a rule may be about the tools that are missing
	}
	unruled := catalog.New(known.Sources, catalog.View{})
	tools := slices.Concat(unruled.Tools, unruled.Held, unruled.Searching)
	matching := func(patterns ...string) []*call.Target {
		set := glob.Folded(patterns)
		return slices.DeleteFunc(slices.Clone(tools), func(t *call.Target) bool { return !set.Match(t.Name) })
	}
	for _, rule := range rules {
		for _, pattern := range rule.Tools {
			// A pattern for any server, such as *_delete, may be meant for tools to come.
			if !strings.HasPrefix(pattern, "*") && len(matching(pattern)) == 0 {
				x.findings = append(x.findings, warning("rules", "the rule on line %d names %q, which matches no tool.%s",
					rule.Line, pattern, unruled.Suggest(call.Tools, pattern)).fix("Use the names that `patchbay tools` lists."))
			}
		}
		declared := argumentsOf(matching(rule.Tools...))
		if len(declared) == 0 || rule.Prompts != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(rule.When)) {
			outer, _, _ := strings.Cut(name, ".")
			if !slices.ContainsFunc(declared, func(d string) bool { return strings.EqualFold(d, name) || strings.EqualFold(d, outer) }) {
				x.findings = append(x.findings, warning("rules", "the rule on line %d tests the argument %q, which none of its tools has.%s",
					rule.Line, name, text.Suggest(name, declared)).fix("Use the names that `patchbay tools TOOL` shows."))
			}
		}
	}
}

// argumentsOf returns the names of the arguments that any of the tools declares.
func argumentsOf(tools []*call.Target) (names []string) {
	for _, t := range tools {
		for _, property := range t.Definition.Object("inputSchema").Object("properties") {
			names = append(names, property.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
