package lint

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/text"
)

// What hosts take.
const (
	cursorNameLength       = 60 // of server and tool together
	codexSchemaBytes       = 4800
	claudeDescriptionChars = 4100
)

// shape checks what MCP itself demands, and reports whether there is a tool to check further.
func shape(t *subject) bool {
	if t.def == nil {
		t.report(Error, "shape", "It is not an object.", "Give each tool a name, a description and an inputSchema.")
		return false
	}
	if t.def.Get("description") != nil && t.def.Get("description").Kind() != '"' {
		t.report(Error, "shape", "Its description is not a string, and strict clients refuse the whole list.", "Write it as a string.")
	}
	if t.input().Kind() != '{' {
		t.report(Error, "shape", "Its inputSchema is missing or not an object.", `Write {"type": "object", "properties": {}} if it takes no arguments.`)
	}
	for _, m := range t.def.Object("annotations") {
		if strings.HasSuffix(m.Name, "Hint") && m.Value.Kind() != 't' && m.Value.Kind() != 'f' {
			t.report(Error, "shape", fmt.Sprintf("Its %s is not a boolean.", m.Name), "Write true or false, without quotes.")
		}
	}
	return true
}

func providers(t *subject) {
	input := t.input()
	if input.Kind() != '{' { // which shape has reported
		input = rawjson.Value(`{"type":"object","properties":{}}`)
	}
	for _, fault := range dialect.All.Check(t.name, input) {
		problem := fmt.Sprintf("%s would refuse it: %s", fault.By, fault.Problem)
		if fault.Path != "" {
			problem += ", at " + fault.Path
		}
		t.report(Error, "provider", problem+".", fault.Fix+".")
	}
}

func schemas(t *subject) {
	for _, key := range []string{"inputSchema", "outputSchema"} {
		doc := t.def.Get(key)
		if doc.Kind() != '{' {
			continue
		}
		if err := schema.Compile(doc).Err(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			t.report(Error, "invalid-schema", fmt.Sprintf("Its %s is not valid JSON Schema: %s.", key, text.Clip(err.Error(), 200)),
				"Correct it. Until then, nothing can be checked against it.")
		}
	}
	input := rawjson.AsObject(t.input())
	properties := input.Object("properties")
	composed := slices.ContainsFunc([]string{"allOf", "anyOf", "oneOf", "$ref", "patternProperties"}, input.Has)
	for _, required := range rawjson.AsArray(input.Get("required")) {
		if required.Kind() == '"' && !composed && !properties.Has(rawjson.Unquote(required)) {
			t.report(Error, "invalid-schema", fmt.Sprintf("It requires %s, which is not among its properties.", required),
				"Declare the argument, or take it out of required.")
		}
	}
}

func (l *linter) hosts(t *subject) {
	if input := t.input(); input.Kind() == '{' && !bytes.Equal(rawjson.Canonical(schema.Portable(input)), rawjson.Canonical(input)) {
		t.report(Error, "host", "A schema inside it is true, and Gemini CLI and OpenCode then drop all of the server's tools.", "Write {} in its place.")
	}
	if n := len(l.server) + len(t.name); n > cursorNameLength {
		t.report(Error, "host", fmt.Sprintf("Its name and its server's have %d characters together, and Cursor takes %d.", n, cursorNameLength), "Shorten either.")
	}
	if n := len(rawjson.Canonical(t.input())); n > codexSchemaBytes {
		t.report(Advice, "too-large", fmt.Sprintf("Its schema has %d bytes, and above about %d Codex leaves out every argument's description.", n, codexSchemaBytes),
			"Shorten it, or split the tool.")
	}
	if n := utf8.RuneCountInString(t.description); n > claudeDescriptionChars {
		t.report(Advice, "too-large", fmt.Sprintf("Its description has %d characters, and Claude Code cuts it near %d.", n, claudeDescriptionChars),
			"Keep what a model needs to choose the tool, and move the rest to a resource.")
	}
}

func (l *linter) count(whole *subject) {
	if limit := dialect.All.MaxTools(); len(l.tools) > limit {
		whole.report(Advice, "too-many", fmt.Sprintf("There are %d tools, and some providers and hosts take %d in a request.", len(l.tools), limit),
			"Split the server, or put it behind Patchbay, which offers search in place of a long list.")
	}
}
