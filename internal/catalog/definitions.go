package catalog

import (
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// Listed returns a tool's definition for a host. A result that is paged loses
// its structured copy, which a host would refuse if it knew of an output schema.
func Listed(t *call.Target) rawjson.Object {
	if t.PageChars > 0 {
		return t.Definition.Without("outputSchema")
	}
	return t.Definition
}

// List returns the result that lists the definitions of targets under key.
func List(key string, targets []*call.Target) call.Result {
	return call.Result{}.With(key, rawjson.Array(Definitions(targets)...))
}

// Definitions returns the definition of each target.
func Definitions(targets []*call.Target) []rawjson.Value {
	definitions := make([]rawjson.Value, len(targets))
	for i, t := range targets {
		definitions[i] = t.Definition.Value()
	}
	return definitions
}

// Summary returns the first sentence of a definition's description.
func Summary(definition rawjson.Object) string {
	description := text.OneLine(definition.Text("description"))
	if first, _, more := strings.Cut(description, ". "); more {
		return first + "."
	}
	return description
}
