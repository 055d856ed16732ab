package dialect_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/rawjson"
)

func object(properties string) string { return `{"type":"object","properties":{` + properties + `}}` }

func TestRewrite(t *testing.T) {
	const tree = `{"type":"object","properties":{"n":{"$ref":"#/$defs/N"}},"$defs":{"N":{"type":"object","properties":{"next":{"$ref":"#/$defs/N"}}}}}`
	for _, c := range []struct {
		name            string
		dialect         dialect.Dialect
		in, want, fault string
	}{
		{"sound", dialect.All, object(`"a":{"type":"integer","maximum":9007199254740993}`), "", ""},
		{"absent", dialect.Anthropic, ``, object(``), "root does not say"},
		{"no properties", dialect.OpenAI, `{"type":"object"}`, object(``), "no properties"},
		{"no items", dialect.OpenAI, object(`"a":{"type":"array"}`), object(`"a":{"type":"array","items":{}}`), "/properties/a an array has no items"},
		{"no items elsewhere", dialect.Anthropic, object(`"a":{"type":"array"}`), "", ""},
		{"true", dialect.OpenAI, object(`"a":true`), object(`"a":{}`), ""},
		{"a property named like a keyword", dialect.All, object(`"required":{"type":"boolean"}`), "", ""},
		{"draft 3", dialect.OpenAI, object(`"a":{"type":"str","required":true}`), object(`"a":{"description":"(type: str)"}`), "required is not a list"},
		{
			"root oneOf", dialect.Anthropic,
			`{"type":"object","oneOf":[{"properties":{"k":{"const":1},"a":{}},"required":["k","a"]},{"properties":{"k":{"const":2},"b":{}},"required":["k","b"]}]}`,
			`{"type":"object","properties":{"k":{"anyOf":[{"const":1},{"const":2}]},"a":{},"b":{}},"required":["k"],"description":"Give one of these sets of arguments: (a, k) or (b, k)."}`,
			"root has oneOf",
		},
		{"definitions kept", dialect.OpenAI, tree, "", ""},
		{"definitions inlined", dialect.LlamaCpp, tree, object(`"n":{"type":"object","properties":{"next":{"type":"object","description":"It has the shape of #/$defs/N."}}}`), ""},
		{"$ref to a sibling", dialect.OpenAI, object(`"a":{"type":"string"},"b":{"$ref":"#/properties/a"}`), object(`"a":{"type":"string"},"b":{"type":"string"}`), ""},
		{"$ref outside", dialect.OpenAI, object(`"a":{"$ref":"other.json"}`), object(`"a":{}`), "leads to nothing"},
		{"pattern", dialect.LlamaCpp, object(`"a":{"pattern":"^\\d+$"}`), object(`"a":{"description":"(pattern: ^\\d+$)"}`), "shorthand"},
		{"OpenAPI subset", dialect.Gemini, object(`"a":{"type":["string","null"],"const":"x","examples":[]}`), object(`"a":{"type":"string","enum":["x"],"nullable":true}`), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.want == "" {
				c.want = c.in
			}
			if got := c.dialect.Rewrite("t", rawjson.Value(c.in)).Schema; string(got) != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			faults := c.dialect.Check("t", rawjson.Value(c.in))
			if (len(faults) == 0) != (c.fault == "") || !strings.Contains(fmt.Sprint(faults), c.fault) {
				t.Errorf("faults are %v, want %q", faults, c.fault)
			}
		})
	}
}

func TestRenamedArgumentsAreRestored(t *testing.T) {
	tool := dialect.Anthropic.Rewrite("t", rawjson.Value(`{"type":"object","properties":{"城市":{},"国家":{},"ok":{}},"required":["国家"]}`))
	root := rawjson.AsObject(tool.Schema)
	names := root.Object("properties")
	if want := `["` + names[1].Name + `"]`; string(root.Get("required")) != want {
		t.Errorf("required is %s, want %s", root.Get("required"), want)
	}
	args := fmt.Sprintf(`{%q:1,%q:2,"ok":3}`, names[0].Name, names[1].Name)
	if got := string(tool.Restore(rawjson.Value(args))); got == args || got != `{"城市":1,"国家":2,"ok":3}` {
		t.Errorf("%s was restored to %s", args, got)
	}
}

func TestReferencesCannotExplode(t *testing.T) {
	defs := `"d40":{}`
	for i := range 40 {
		defs += fmt.Sprintf(`,"d%d":{"properties":{"a":{"$ref":"#/$defs/d%d"},"b":{"$ref":"#/$defs/d%[2]d"}}}`, i, i+1)
	}
	if size := len(dialect.All.Rewrite("t", rawjson.Value(`{"$ref":"#/$defs/d0","$defs":{`+defs+`}}`)).Schema); size > 200<<10 {
		t.Errorf("the schema grew to %d bytes", size)
	}
}

func schemas(depth int) *rapid.Generator[string] {
	leaf := rapid.SampledFrom([]string{`true`, `null`, `{}`, `"array"`, `"object"`, `["array","null"]`, `["a"]`, `[]`, `5000`, `"#"`, `"#/$defs/a"`, `"#/properties/a"`, `"\\d"`})
	if depth == 0 {
		return leaf
	}
	inner := schemas(depth - 1)
	keys := rapid.SampledFrom(strings.Fields("type items properties required $ref $defs allOf anyOf oneOf not enum const pattern maxLength prefixItems a 名"))
	return rapid.OneOf(leaf, rapid.Map(inner, func(s string) string { return "[" + s + "]" }),
		rapid.Map(rapid.MapOfN(keys, rapid.Map(inner, func(s string) rawjson.Value { return rawjson.Value(s) }), 1, 4),
			func(m map[string]rawjson.Value) string { return string(rawjson.Of(m)) }))
}

func accepted(t interface{ Fatalf(string, ...any) }, d dialect.Dialect, name string, schema []byte) {
	tool := d.Rewrite(name, schema)
	if faults := d.Check(tool.Name, tool.Schema); len(faults) > 0 || rawjson.AsObject(tool.Schema) == nil {
		t.Fatalf("%v: %s became %s, with faults %v", d, schema, tool.Schema, faults)
	}
}

func TestRewrittenToolsHaveNoFaults(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := dialect.Dialect(rapid.IntRange(1, int(dialect.All)).Draw(t, "dialect"))
		accepted(t, d, rapid.String().Draw(t, "name"), []byte(schemas(4).Draw(t, "schema")))
	})
}

func FuzzRewrite(f *testing.F) {
	f.Add("9.x", []byte(`{"oneOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"properties":{"é":{"type":"array"}}}}}`))
	f.Fuzz(func(t *testing.T, name string, schema []byte) { accepted(t, dialect.All, name, schema) })
}
