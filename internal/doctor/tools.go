package doctor

import (
	"fmt"
	"strings"

	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// checkHostTools finds the tools that the host would drop, rename or refuse.
func (x *exam) checkHostTools() {
	total, owners := 0, map[string]string{}
	var counts []string
	for _, p := range x.patients {
		if len(p.tools) > 0 {
			total, counts = total+len(p.tools), append(counts, fmt.Sprintf("%s has %d", p.name, len(p.tools)))
			p.find(x.badSchemas(p), x.refusedUnattended(p))
			p.find(x.badNames(p, owners)...)
		}
	}
	if limit := x.Host.Limits.Tools; limit > 0 && total > limit {
		x.findings = append(x.findings, fault("tools", "the servers have %d tools, and %s takes at most %d.", total, x.title(), limit).because(some(counts)).
			fix("Disable some, or run `patchbay install %s --move`: above max_tools, Patchbay offers a search in their place.", x.Host.Name))
	}
}

func (x *exam) badSchemas(p *patient) *Finding {
	var bad []string
	for _, tool := range p.tools {
		input := tool.Object("inputSchema")
		if input.Text("type") != "object" {
			bad = append(bad, tool.Text("name")+`: inputSchema lacks "type": "object"`)
		}
		for _, property := range input.Object("properties") {
			if property.Value.Kind() != '{' {
				bad = append(bad, fmt.Sprintf("%s: the schema of %s is %s", tool.Text("name"), property.Name, text.Clip(string(property.Value), 40)))
			}
		}
	}
	if bad == nil || !x.Host.Limits.NoBooleanSchemas {
		return nil
	}
	return fault("tools", "one schema makes %s drop all of this server's tools.", x.title()).because(some(bad)).
		fix("Have the server's maker correct it. For a schema that is true, `patchbay install %s --move` also works: Patchbay writes {}.", x.Host.Name)
}

func (x *exam) refusedUnattended(p *patient) *Finding {
	var refused []string
	for _, tool := range p.tools {
		if name := tool.Text("name"); p.entry.Action(name) == "" && !harmless(tool.Object("annotations")) {
			refused = append(refused, name)
		}
	}
	mode := x.Host.Limits.Unattended
	if refused == nil || mode == "" {
		return nil
	}
	return warning("tools", "`%s` will refuse %s, for want of a person to approve the call.", mode, text.Count(len(refused), "tool")).because(some(refused)).
		fix(`For each that may run unasked, set tools.NAME.approval_mode = "approve"; for all, default_tools_approval_mode = "approve".`)
}

func harmless(hints rawjson.Object) bool {
	return hints.Bool("readOnlyHint") || string(hints.Get("destructiveHint")) == "false" && string(hints.Get("openWorldHint")) == "false"
}

// badNames finds names that are too long for the host, or that are among the
// owners already. It adds the server's own to those.
func (x *exam) badNames(p *patient, owners map[string]string) (findings []*Finding) {
	limits := x.Host.Limits
	if limits.NameFormat == "" {
		return nil
	}
	var long, clashing []string
	for _, tool := range p.tools {
		name := fmt.Sprintf(limits.NameFormat, p.entry.Name, tool.Text("name"))
		if len(name) > limits.NameChars {
			long = append(long, name)
		}
		spelt := catalog.Glob("", name)
		if x.Host.TOML() {
			spelt = strings.ReplaceAll(spelt, "-", "_")
		}
		if owner, taken := owners[spelt]; taken {
			clashing = append(clashing, name+" (also in "+owner+")")
		}
		owners[spelt] = p.name
	}
	level, effect := fault, "cannot use"
	if limits.Renames {
		level, effect = warning, "renames"
	}
	behind := fmt.Sprintf("run `patchbay install %s --move`: Patchbay's names are short and unique.", x.Host.Name)
	if long != nil {
		findings = append(findings, level("tools", "%s %s tools whose names are over %d characters.", x.title(), effect, limits.NameChars).
			because(some(long)).fix("Give the server a shorter name, or %s", behind))
	}
	if clashing != nil {
		findings = append(findings, level("tools", "%s %s tools whose names clash.", x.title(), effect).
			because(some(clashing)).fix("Disable one of each pair, or %s", behind))
	}
	return findings
}
