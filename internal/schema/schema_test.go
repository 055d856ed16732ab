package schema_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
)

const sample = `{"type":"object","additionalProperties":false,"properties":{
	"n":{"type":"integer","minimum":0}, "yes":{"type":"boolean"}, "code":{"type":"string"},
	"list":{"type":"array","items":{"type":"number"}},
	"either":{"anyOf":[{"type":"string"},{"type":"integer"}]},
	"maybe":{"type":["integer","null"]}, "cleared":{"type":"string","nullable":true},
	"state":{"enum":["open","closed"]}, "dry_run":{"type":"boolean"},
	"secret":{"type":"string","pattern":"^(?=.*[0-9])"},
	"point":{"$ref":"#/$defs/point"}},
	"$defs":{"point":{"type":"object","required":["x"],"properties":{"x":{"type":"number"},"next":{"$ref":"#/$defs/point"}}}}}`

func TestRepair(t *testing.T) {
	s := schema.Compile(rawjson.Value(sample))
	for args, want := range map[string]string{
		`{"n":"123","yes":"true","list":"[1,2]"}`:  `{"n":123,"yes":true,"list":[1,2]}`,
		`{"code":"007","either":"7","n":"7"}`:      `{"code":"007","either":"7","n":7}`,
		`{"code":"[1]","yes":"False"}`:             `{"code":"[1]","yes":false}`,
		`{"n":"9007199254740993"}`:                 `{"n":9007199254740993}`,
		`{"n":null,"maybe":null,"cleared":null}`:   `{"maybe":null,"cleared":null}`,
		`{"point":"{\"x\":\"1.5\"}","list":["2"]}`: `{"point":{"x":1.5},"list":[2]}`,
		`"{\"n\":1}"`: `{"n":1}`,
		`null`:        `{}`,
		``:            `{}`,
	} {
		if got, err := s.Check(rawjson.Value(args)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", args, got, err, want)
		}
	}
}

func TestRefusalsNameTheBound(t *testing.T) {
	s := schema.Compile(rawjson.Value(`{"properties":{"x":{"minimum":-0.5,"maximum":100},"s":{"minLength":1,"maxLength":5},"l":{"minItems":1,"maxItems":2}}}`))
	for args, want := range map[string]string{
		`{"x":101}`:     "it must be at most 100",
		`{"x":-1}`:      "it must be at least -0.5",
		`{"s":""}`:      "it has 0 characters, and needs 1",
		`{"l":[]}`:      "it has 0 items, and needs 1",
		`{"l":[1,2,3]}`: "it has 3 items, and may have 2",
		`{"s":"` + strings.Repeat("汉", 9000) + `"}`: "it has 9000 characters, and may have 5",
	} {
		if _, err := s.Check(rawjson.Value(args)); err == nil || !strings.HasSuffix(err.Error(), "is not allowed: "+want) {
			t.Errorf("%.20s: got %v, want %s", args, err, want)
		}
	}
}

func TestRefusalsNameTheArgument(t *testing.T) {
	s := schema.Compile(rawjson.Value(sample))
	for args, want := range map[string]string{
		`{"n":"007"}`:                      `"n" must be of type integer, not "007"`,
		`{"n":1.5}`:                        `argument "n"`,
		`{"n":-1}`:                         `argument "n" is not allowed: it must be at least 0`,
		`{"code":7}`:                       `"code" must be of type string`,
		`{"dryrun":true}`:                  `unknown argument "dryrun" (did you mean "dry_run"?)`,
		`{"dryrun":null}`:                  `unknown argument "dryrun"`,
		`{"state":"Open"}`:                 `must be one of ["open","closed"]`,
		`{"list":[1,"x"]}`:                 `"list[1]" must be of type number`,
		`{"point":{"x":1,"next":{}}}`:      `"point.next.x" is missing`,
		`{"n":1,"n":2}`:                    `"n" is given twice`,
		`{"n":1,"\u006e":2}`:               `"n" is given twice`,
		`{"point":"{\"x\":1,\"x\":2}"}`:    `"point" must be of type object`,
		`{"n":`:                            `not valid JSON`,
		`[1]`:                              `must be a JSON object`,
		strings.Repeat(`{"point":`, 20000): `not valid JSON`,
	} {
		if got, err := s.Check(rawjson.Value(args)); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 500 {
			t.Errorf("%.60s: got %s, %.200v; want %s", args, got, err, want)
		}
	}
}

// Each of these would send the validator into endless recursion, which no recover can stop.
func TestBrokenSchemasBlockNothing(t *testing.T) {
	for _, doc := range []string{
		`{"type":"dict","properties":[]}`,
		`{"$ref":"https://example.com/s.json"}`,
		`{"$ref":"#"}`,
		`{"ALLOF":[{"$REF":"#"}]}`,
		`{"allOf":[{"$ref":"#/allOf/0"}]}`,
		`{"$anchor":"a","$ref":"#a"}`,
		`{"$dynamicAnchor":"a","$dynamicRef":"#a"}`,
		`{"$id":"https://example.com/s","$ref":"https://example.com/s"}`,
		`{"$ref":"#/$defs/a%20b","$defs":{"a b":{"$ref":"#/$defs/a%20b"}}}`,
		`{"patternProperties":{".":{"$ref":"#/$defs/a"}},"$defs":{"a":{"$ref":"#/$defs/a"}}}`,
		`{"properties":{"a":{"$id":"https://example.com/a","$ref":"#"}}}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#","dependencies":{"a":{"$ref":"#"}}}`,
		strings.Repeat(`{"not":`, 3000) + `{}` + strings.Repeat(`}`, 3000),
	} {
		s := schema.Compile(rawjson.Value(doc))
		if got, err := s.Check(rawjson.Value(`{"a":1}`)); s.Err() == nil || err != nil || string(got) != `{"a":1}` {
			t.Errorf("%.80s: Err %v; Check gave %s, %v", doc, s.Err(), got, err)
		}
	}
}

func TestBrokenSchemaNamesItsKeyword(t *testing.T) {
	err := schema.Compile(rawjson.Value(`{"properties":{"a":{"exclusiveMinimum":true}}}`)).Err()
	if err == nil || err.Error() != "exclusiveMinimum cannot be of type bool" {
		t.Errorf("got %v", err)
	}
}

// typed draws a schema, a value that fits it, and that value with slips in it.
func typed(t *rapid.T, depth int) (doc, valid, slipped string) {
	kind := rapid.IntRange(0, 3+2*min(depth, 1)).Draw(t, "kind")
	tricky := rapid.SampledFrom([]string{`"007"`, `"123"`, `"true"`, `"null"`, `"[1]"`, `"{}"`, `"\u00e9"`, `""`})
	switch kind {
	case 0:
		valid = tricky.Draw(t, "string")
		return `{"type":"string"}`, valid, valid
	case 1:
		valid = tricky.Draw(t, "string")
		return `{"anyOf":[{"type":"array"},{"type":"number"},{"type":"string"}]}`, valid, valid
	case 2:
		doc, valid = `{"type":"integer"}`, fmt.Sprint(rapid.Int64().Draw(t, "integer"))
		slipped = valid
	case 3:
		doc, valid = `{"type":"boolean"}`, fmt.Sprint(rapid.Bool().Draw(t, "boolean"))
		slipped = valid
	case 4:
		doc, valid, slipped = typed(t, depth-1)
		doc, valid, slipped = `{"type":"array","items":`+doc+`}`, "[ "+valid+" ]", "["+slipped+"]"
	default:
		doc, valid, slipped = typedObject(t, depth-1)
	}
	if rapid.Bool().Draw(t, "quoted") {
		slipped = string(rawjson.Quote(slipped))
	}
	return doc, valid, slipped
}

func typedObject(t *rapid.T, depth int) (doc, valid, slipped string) {
	docA, validA, slippedA := typed(t, depth)
	docB, validB, slippedB := typed(t, depth)
	return `{"type":"object","required":["a"],"properties":{"a":` + docA + `,"b":` + docB + `,"c":{"type":"string"}}}`,
		`{"b": ` + validB + `, "a":` + validA + `,"extra":"1"}`,
		`{"b":` + slippedB + `,"a":` + slippedA + `,"c":null,"extra":"1"}`
}

func TestRepairNeverChangesValidArguments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		doc, valid, slipped := typedObject(t, 2)
		s := schema.Compile(rawjson.Value(doc))
		if got, err := s.Check(rawjson.Value(valid)); err != nil || string(got) != valid {
			t.Fatalf("valid %s became %s, %v", valid, got, err)
		}
		// Nor does it change the valid parts of arguments that need repair.
		got, err := s.Check(rawjson.Value(slipped))
		if err != nil || !bytes.Equal(rawjson.Canonical(got), rawjson.Canonical(rawjson.Value(valid))) {
			t.Fatalf("%s became %s, %v; want %s", slipped, got, err, valid)
		}
	})
}

func TestDecimalStepsRefuseNoPrice(t *testing.T) {
	s := schema.Compile(rawjson.Value(`{"properties":{"price":{"type":"number","multipleOf":0.01}}}`))
	if _, err := s.Check(rawjson.Value(`{"price":19.99}`)); err != nil {
		t.Error(err)
	}
}

func TestFromText(t *testing.T) {
	s := schema.Compile(rawjson.Value(sample))
	for pair, want := range map[string]string{
		"code=007": `"007"`, "code=true": `"true"`, "n=7": `7`, "n=many": `"many"`, "yes=TRUE": `true`,
		"list=1": `[1]`, "list=[1,2]": `[1,2]`, "state=open": `"open"`, "other=1": `1`, "other=a b": `"a b"`,
	} {
		name, value, _ := strings.Cut(pair, "=")
		if got := s.FromText(name, value); string(got) != want {
			t.Errorf("%s: got %s, want %s", pair, got, want)
		}
	}
}

func TestPortable(t *testing.T) {
	const (
		doc  = `{"properties":{"a":true,"items":{"default":true,"items":true}},"additionalProperties":true,"anyOf":[true]}`
		want = `{"properties":{"a":{},"items":{"default":true,"items":{}}},"additionalProperties":true,"anyOf":[{}]}`
	)
	if got := schema.Portable(rawjson.Value(doc)); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(sample, `{"n":"1","point":{"x":"2","next":null},"list":"[1]"}`)
	f.Add(`{"allOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"oneOf":[{"required":["a"]},{"not":{}}]}}}`, `{"a":null}`)
	f.Fuzz(func(t *testing.T, doc, args string) {
		s := schema.Compile(rawjson.Value(doc))
		if example := s.Example(); !example.IsValid(rawjson.Lenient) {
			t.Fatalf("the example %s is not JSON", example)
		}
		once, err := s.Check(rawjson.Value(args))
		if err != nil {
			return
		}
		if twice, err := s.Check(once); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("%s, checked again, gives %s, %v", once, twice, err)
		}
	})
}
