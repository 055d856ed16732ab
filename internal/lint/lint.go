// Package lint checks tool definitions: for errors, which a provider or host
// would refuse, and for what makes a model choose or call a tool badly.
package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Severity says whether a finding breaks a tool or only weakens it.
type Severity string

// The severities.
const (
	Error  Severity = "error"
	Advice Severity = "advice"
)

// A Finding is one fault. Its texts quote the server, so they are not safe for a
// terminal or a page as they are.
type Finding struct {
	Server   string   `json:"server,omitempty"`
	Tool     string   `json:"tool,omitempty"` // empty if it is about the whole list
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Problem  string   `json:"problem"`
	Fix      string   `json:"fix"`
}

// Check returns the findings in one server's tools, tool by tool with errors
// first. The server's name may be empty if it is not known.
func Check(server string, definitions []rawjson.Value) []Finding {
	l := &linter{server: server, steering: regexp.MustCompile(steeringPattern)}
	for i, raw := range definitions {
		def := rawjson.AsObject(raw)
		t := &subject{raw: raw, def: def, name: def.Text("name"), description: def.Text("description")}
		t.label = cmp.Or(t.name, fmt.Sprintf("tool %d", i+1))
		l.tools = append(l.tools, t)
	}
	l.names()
	l.twins()
	whole := new(subject)
	l.count(whole)

	findings := whole.findings
	for _, t := range l.tools {
		if shape(t) {
			for _, rule := range []func(*subject){providers, schemas, l.hosts, description, parameters, genericName, hints, l.poison} {
				rule(t)
			}
		}
		slices.SortStableFunc(t.findings, func(a, b Finding) int { return cmp.Compare(b.Severity, a.Severity) })
		findings = append(findings, t.findings...)
	}
	for i := range findings {
		findings[i].Server = server
	}
	return findings
}

// Count returns how many findings have the severity.
func Count(findings []Finding, severity Severity) (n int) {
	for _, f := range findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

type linter struct {
	server   string
	tools    []*subject
	steering *regexp.Regexp
}

// A subject is a tool under inspection.
type subject struct {
	raw                      rawjson.Value
	def                      rawjson.Object
	name, label, description string
	findings                 []Finding
}

func (t *subject) report(severity Severity, rule, problem, fix string) {
	t.findings = append(t.findings, Finding{Tool: t.label, Severity: severity, Rule: rule, Problem: problem, Fix: fix})
}

func (t *subject) input() rawjson.Value { return t.def.Get("inputSchema") }
