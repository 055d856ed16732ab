package setup

import (
	"slices"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/policy"
)

// tools returns those for which the host's approvals say action.
func (a *arrival) tools(answer *answer, action string) []*call.Target {
	if answer == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(answer.tools), func(t *call.Target) bool { return a.Action(t.Original) != action })
}

func publicNames(tools []*call.Target) (names []string) {
	for _, t := range tools {
		names = append(names, t.Name)
	}
	return names
}

// addRules writes a host's approvals as rules, after the user's own. What is
// allowed is named tool by tool, since a glob could reach another server's.
func (p *Plan) addRules(a *arrival, answer *answer, withAllowed bool) error {
	var allowed, confirmed []string
	if withAllowed {
		allowed = publicNames(a.tools(answer, policy.Allow))
	}
	for _, approval := range a.Approvals {
		if approval.Action == policy.Confirm {
			confirmed = append(confirmed, catalog.Glob(a.table.NamePrefix(), approval.Tools))
		}
	}
	confirmed = append(confirmed, slices.DeleteFunc(publicNames(a.tools(answer, policy.Confirm)), glob.New(confirmed).Match)...)
	for _, rule := range []config.Rule{{Tools: allowed, Action: policy.Allow}, {Tools: confirmed, Action: policy.Confirm}} {
		if len(rule.Tools) == 0 {
			continue
		}
		cfg, err := p.parse()
		if err != nil {
			return err
		}
		if edit.IndexRule(cfg.Rules, rule) < 0 {
			p.own.add(edit.RuleText(rule))
			p.note("The approval settings of %s became rules.", a.Name)
		}
	}
	return nil
}
