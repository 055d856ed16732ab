package edit

import (
	"fmt"
	"slices"
	"sync"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// prepending keeps answers that are given at the same moment from colliding.
var prepending sync.Mutex

// PrependRule makes rule the first of a config file's rules, and creates the
// file if there is none.
func PrependRule(file string, rule config.Rule) error {
	prepending.Lock()
	defer prepending.Unlock()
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
	members := ruleMembers(rule)
	if len(cfg.Rules) > 0 && slices.Equal(tomlMembers(ruleMembers(cfg.Rules[0])), tomlMembers(members)) {
		return nil
	}
	all := statements(f.Text)
	switch i := slices.IndexFunc(all, func(s statement) bool { return slices.Equal(s.key, []string{"rules"}) }); {
	case i < 0:
		f.Append(tomlTable("[[rules]]", members))
	case all[i].header:
		f.splice(all[i].lead, all[i].lead, tomlTable("[[rules]]", members)+"\n")
	default: // rules = [ … ]
		f.splice(all[i].value+1, all[i].value+1, tomlValue(members.Value())+", ")
	}
	if _, err := config.Parse(file, []byte(f.Text)); err != nil {
		return fmt.Errorf("the rule was not added, because it would break the config: %w", err)
	}
	return f.Save()
}

func ruleMembers(rule config.Rule) rawjson.Object {
	type entry struct {
		Tools     config.Globs            `json:"tools,omitzero"`
		Resources config.Globs            `json:"resources,omitzero"`
		Prompts   config.Globs            `json:"prompts,omitzero"`
		When      map[string]config.Globs `json:"when,omitempty"`
		Action    string                  `json:"action,omitzero"`
		Rate      string                  `json:"rate,omitzero"`
	}
	members := rawjson.ObjectOf(entry{rule.Tools, rule.Resources, rule.Prompts, rule.When, rule.Action, rule.Rate.String()})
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
