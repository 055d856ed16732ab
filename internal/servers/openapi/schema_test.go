package openapi

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/tool/tooltest"
)

// posting starts an operation whose body is the schema A. In schemas, @B refers to B.
func posting(t *testing.T, schemas ...string) *tooltest.Client {
	t.Helper()
	spec := describing(t, "POST /x", "requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/A'}}}}",
		regexp.MustCompile(`@(\w+)`).ReplaceAllString(strings.Join(schemas, ", "), "$$ref: '#/components/schemas/$1'"))
	c := start(t, Options{Spec: spec, Write: true})
	if err := schema.Compile(definitions(c)[0].Get("inputSchema")).Err(); err != nil {
		t.Errorf("arguments cannot be checked: %v", err)
	}
	return c
}

func TestTranslation(t *testing.T) {
	for in, want := range map[string]string{
		"{type: string, enum: [a], nullable: true}":          `{"type":["string","null"],"enum":["a",null]}`,
		"{@B, nullable: true}":                               `{"type":["integer","null"]}`,
		"{@B, description: mine}":                            `{"type":"integer","description":"mine"}`,
		"{@B, minimum: 1}":                                   `{"minimum":1,"allOf":[{"type":"integer"}]}`,
		"{maximum: 5, exclusiveMaximum: false}":              `{"maximum":5}`,
		"{type: array, example: [1], xml: {name: a}}":        `{"type":"array","items":{}}`,
		"{type: string, required: true, pattern: '(?!a)'}":   `{"type":"string"}`,
		"{oneOf: [{@B}, {type: number}], discriminator: {}}": `{"anyOf":[{"type":"integer"},{"type":"number"}]}`,
		"{type: string, maxLength: 5000}":                    `{"type":"string","description":"(maxLength: 5000)"}`,
		"true":                                               `{}`,
	} {
		got := definitions(posting(t, "A: {properties: {p: "+in+"}}", "B: {type: integer}"))[0].Object("inputSchema").Object("properties").Get("p")
		if string(got) != want {
			t.Errorf("%s gives %s", in, got)
		}
	}
}

func TestRecursionIsCheckedAtEveryDepth(t *testing.T) {
	c := posting(t, "A: {properties: {n: {type: integer}, b: {@B}}}", "B: {type: array, items: {@A}}")
	expect(t, c.Call("op", `{"b":[{"b":[{"b":[{"n":"3"}]}]}]}`), `{"b":[{"b":[{"b":[{"n":3}]}]}]}`)
	expect(t, c.Call("op", `{"b":[{"b":[{"b":[{"n":"three"}]}]}]}`), "Error", "integer")
}

func TestSubtypesThatIncludeTheirParent(t *testing.T) {
	c := posting(t, "A: {required: [kind], properties: {kind: {type: string}}, oneOf: [{@Cat}, {@Dog}]}",
		"Cat: {allOf: [{@A}, {required: [lives]}]}", "Dog: {allOf: [{@A}, {required: [tricks]}]}")
	expect(t, c.Call("op", `{"body":{"kind":"cat","lives":9}}`), `{"kind":"cat","lives":9}`)
	expect(t, c.Call("op", `{"body":{"kind":"cat"}}`), "Error")
	expect(t, posting(t, "A: {@A}").Call("op", `{"body":1}`), "POST /x")
}

func TestSchemasThatAllLeadToEachOther(t *testing.T) {
	var properties, schemas []string
	for i := range 40 {
		properties = append(properties, fmt.Sprintf("p%d: {@S%[1]d}", i))
		schemas = append(schemas, fmt.Sprintf("D%d: {type: object, properties: {l: {@D%d}, r: {@D%[2]d}}}", i, i+1))
	}
	dense := []string{"A: {@S0}"}
	for i := range 40 {
		dense = append(dense, fmt.Sprintf("S%d: {type: object, properties: {%s}}", i, strings.Join(properties, ", ")))
	}
	for args, schemas := range map[string][]string{`{"p39":{"p1":{}}}`: dense, `{"r":{"l":{}}}`: append(schemas, "A: {@D0}", "D40: {}")} {
		c := posting(t, schemas...)
		expect(t, c.Call("op", args), args)
		if size := len(c.Tools()); size > 2*maxSchemaBytes {
			t.Errorf("the tool takes %d bytes", size)
		}
	}
}
