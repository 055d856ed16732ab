// Package dialect knows each model provider's rules for tool names and schemas.
// One tool that breaks them fails the whole request, so [Dialect.Check] says
// what would be refused and [Dialect.Rewrite] mends it.
//
// A rewritten schema may allow more than the original, never less. The gateway
// still checks every call against the original.
package dialect

import (
	"slices"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// A Dialect is a set of providers whose rules all apply.
type Dialect uint8

// The providers with rules of their own. DeepSeek, Qwen and Ollama follow OpenAI's.
const (
	OpenAI Dialect = 1 << iota
	Anthropic
	Gemini
	LlamaCpp

	All = OpenAI | Anthropic | Gemini | LlamaCpp
)

// String names the providers, as in "OpenAI and Gemini".
func (d Dialect) String() string {
	var names []string
	for i, name := range []string{"OpenAI", "Anthropic", "Gemini", "llama.cpp"} {
		if d.has(1 << i) {
			names = append(names, name)
		}
	}
	return text.List(names, "and")
}

func (d Dialect) has(providers Dialect) bool { return d&providers != 0 }

// MaxTools returns how many tools one request may offer, or 0 if no limit is known.
func (d Dialect) MaxTools() int {
	switch {
	case d.has(OpenAI):
		return 128
	case d.has(Gemini):
		return 512
	}
	return 0
}

// TakesImage reports whether every provider takes pictures of the given media type.
func TakesImage(mediaType string) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType)
}

// A Fault is one reason for which a provider would refuse a tool.
type Fault struct {
	By Dialect
	// Path is a JSON pointer into the schema. It is empty for the root and for the name.
	Path    string
	Problem string
	Fix     string // what the tool's author can do
}

// Check returns what the providers of d would refuse in a tool.
func (d Dialect) Check(name string, schema rawjson.Value) []Fault {
	_, faults := d.rewrite(name, schema)
	return faults
}

// A Tool is a name and an input schema in the form that a provider takes.
type Tool struct {
	Name   string
	Schema rawjson.Value

	renamed map[string]string // the original of each argument name that was changed
}

// Rewrite returns the tool in a form that every provider of d accepts. The same
// input always gives the same bytes, so that prompt caches hit.
func (d Dialect) Rewrite(name string, schema rawjson.Value) Tool {
	tool, _ := d.rewrite(name, schema)
	return tool
}

// Mend corrects, or moves into words, the keywords of one schema that the providers
// of d would refuse. It leaves references, and the schemas inside this one, as they are.
func (d Dialect) Mend(schema rawjson.Object) rawjson.Object {
	return (&walk{dialect: d}).mend(schema)
}

// Restore gives arguments written for t the names that the original schema has.
func (t Tool) Restore(args rawjson.Value) rawjson.Value {
	members := rawjson.AsObject(args)
	if t.renamed == nil || members == nil {
		return args
	}
	for i, m := range members {
		if original, ok := t.renamed[m.Name]; ok {
			members[i].Name = original
		}
	}
	return members.Value()
}

func (d Dialect) rewrite(name string, schema rawjson.Value) (Tool, []Fault) {
	w := &walk{dialect: d, doc: schema, budget: maxInlined, open: []string{"#"}}
	name = w.toolName(name)
	root, renamed := w.argumentNames(w.root())
	return Tool{Name: name, Schema: root.Value(), renamed: renamed}, w.faults
}
