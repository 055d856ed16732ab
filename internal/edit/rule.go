package edit

import (
	"fmt"
	"slices"
	"sync"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// inserting keeps answers that are given at the same moment from colliding.
var inserting sync.Mutex

// InsertRule adds rule to a config file, at the index that place picks among the rules there.
// It creates the file if there is none.
func InsertRule(file string, rule config.Rule, place func([]config.Rule) int) error {
	inserting.Lock()
	defer inserting.Unlock()
	f, err := Open(file)
	if err != nil {
		return err
	}
	cfg, err := config.Parse(file, []byte(f.Text))
	if err != nil {
		return err
	}
	if cfg.Foreign {
		return fmt.Errorf("%s is another program's config, so no rule can be kept in it. Run `patchbay import` and use Patchbay's own", file)
	}
	members, at := ruleMembers(rule), place(cfg.Rules)
	if IndexRule(cfg.Rules[:min(at+1, len(cfg.Rules))], rule) >= 0 {
		return nil
	}
	written := slices.DeleteFunc(statements(f.Text), func(s statement) bool { return !slices.Equal(s.key, []string{"rules"}) })
	switch inline := len(written) > 0 && !written[0].header; {
	case inline && at == 0:
		f.splice(written[0].value+1, written[0].value+1, tomlValue(members.Value())+", ")
	case inline:
		return fmt.Errorf("the rules in %s are one inline list, which no rule can be put into. Write each as a [[rules]] table", file)
	case at < len(written):
		f.splice(written[at].lead, written[at].lead, RuleText(rule)+"\n")
	default:
		f.Append(RuleText(rule))
	}
	if _, err := config.Parse(file, []byte(f.Text)); err != nil {
		return fmt.Errorf("the rule was not added, because it would break the config: %w", err)
	}
	return f.Save()
}

// IndexRule returns the index of the first of rules that says the same as rule, or -1.
func IndexRule(rules []config.Rule, rule config.Rule) int {
	wanted := RuleText(rule)
	return slices.IndexFunc(rules, func(r config.Rule) bool { return RuleText(r) == wanted })
}

// RuleText returns rule as a paragraph for [File.Append].
func RuleText(rule config.Rule) string { return tomlTable("[[rules]]", ruleMembers(rule)) }

func ruleMembers(rule config.Rule) rawjson.Object {
	type entry struct {
		Tools     config.Globs            `json:"tools,omitzero"`
		Resources config.Globs            `json:"resources,omitzero"`
		Prompts   config.Globs            `json:"prompts,omitzero"`
		Users     config.Globs            `json:"users,omitzero"`
		Groups    config.Globs            `json:"groups,omitzero"`
		When      map[string]config.Globs `json:"when,omitempty"`
		Action    string                  `json:"action,omitzero"`
		Rate      string                  `json:"rate,omitzero"`
	}
	members := rawjson.ObjectOf(entry{rule.Tools, rule.Resources, rule.Prompts, rule.Users, rule.Groups, rule.When, rule.Action, rule.Rate.String()})
	if when := members.Object("when"); when != nil {
		members = members.With("when", unwrap(when).Value())
	}
	return unwrap(members)
}

// unwrap writes each list of one glob as that glob.
func unwrap(members rawjson.Object) rawjson.Object {
	for i, m := range members {
		if items := rawjson.AsArray(m.Value); len(items) == 1 {
			members[i].Value = items[0]
		}
	}
	return members
}
