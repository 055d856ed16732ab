package setup

import (
	"slices"

	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/policy"
)

// named returns the public names of the tools for which the host's approvals say action.
func (a *arrival) named(answer *answer, action string) (names []string) {
	if answer != nil {
		for _, tool := range answer.tools {
			if a.Action(tool.Original) == action {
				names = append(names, tool.Name)
			}
		}
	}
	return names
}

// addRules writes a host's approvals as rules, after the user's own. What is
// allowed is named tool by tool, since a glob could reach another server's.
func (p *Plan) addRules(a *arrival, answer *answer, withAllowed bool) error {
	var allowed, confirmed []string
	if withAllowed {
		allowed = a.named(answer, policy.Allow)
	}
	for _, approval := range a.Approvals {
		if approval.Action == policy.Confirm {
			confirmed = append(confirmed, catalog.Glob(a.table.NamePrefix(), approval.Tools))
		}
	}
	confirmed = append(confirmed, slices.DeleteFunc(a.named(answer, policy.Confirm), glob.New(confirmed).Match)...)
	for _, rule := range []config.Rule{{Tools: allowed, Action: policy.Allow}, {Tools: confirmed, Action: policy.Confirm}} {
		if len(rule.Tools) == 0 {
			continue
		}
		cfg, err := p.parse()
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(cfg.Rules, func(r config.Rule) bool { return edit.RuleText(r) == edit.RuleText(rule) }) {
			p.own.add(edit.RuleText(rule))
			p.note("The approval settings of %s became rules.", a.Name)
		}
	}
	return nil
}
