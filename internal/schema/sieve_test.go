package schema

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/rawjson"
)

const usual = `{"type":"object","additionalProperties":false,"required":["path"],"properties":{
	"path":{"type":"string","minLength":1,"description":"the file"},
	"limit":{"anyOf":[{"type":"integer","minimum":1},{"type":"null"}],"default":null},
	"mode":{"type":"string","enum":["head","tail"]},
	"content":{"type":"string"},
	"edits":{"type":"array","items":{"$ref":"#/$defs/edit"}}},
	"$defs":{"edit":{"type":"object","required":["line"],"properties":{"line":{"type":"integer"},"text":{"type":"string"}}}}}`

func TestSievePassesTheUsual(t *testing.T) {
	s := Compile(rawjson.Value(usual))
	for _, args := range []string{`{"path":"a"}`, ` {"p\u0061th":"\n","limit":null} `, `{"path":"a","limit":2,"mode":"tail","edits":[{"line":1,"x":[]}]}`} {
		if !s.sieve.passes(rawjson.Value(args)) {
			t.Errorf("%s is held back", args)
		}
	}
}

func drawSchema(t *rapid.T, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom([]string{`true`, `false`, `{}`, `{"type":"integer"}`, `{"$ref":"#"}`}).Draw(t, "leaf")
	}
	keywords := rapid.SliceOfN(rapid.SampledFrom([]string{
		`"type":"object"`, `"type":"array"`, `"type":"string"`, `"type":"number"`, `"type":["integer","null"]`, `"nullable":true`,
		`"enum":["a",1,[]]`, `"enum":[]`, `"const":1`, `"const":null`, `"pattern":"^a"`, `"minLength":2`, `"maxLength":1`,
		`"minimum":1`, `"maximum":1`, `"exclusiveMinimum":1`, `"exclusiveMaximum":1`, `"minItems":1`, `"maxItems":1`,
		`"required":["a"]`, `"required":["a","b","a"]`, `"uniqueItems":true`, `"MINIMUM":2`, `"title":"t"`,
		`"properties":{"a":@,"b":@}`, `"additionalProperties":@`, `"items":@`, `"anyOf":[@,@]`, `"oneOf":[@,@]`, `"allOf":[@]`, `"not":@`,
	}), 0, 3).Draw(t, "keywords")
	doc := "{" + strings.Join(keywords, ",") + "}"
	for strings.Contains(doc, "@") {
		doc = strings.Replace(doc, "@", drawSchema(t, depth-1), 1)
	}
	return doc
}

// agree fails if the sieve passes what the validator refuses.
func agree(t rapid.TB, s *Schema, doc, v string) {
	if s.sieve.passes(rawjson.Value(v)) {
		if err := s.validate(rawjson.Value(v)); err != nil && !strings.Contains(err.Error(), "out of range") {
			t.Fatalf("%s passes %s, but: %v", doc, v, err)
		}
	}
}

func TestSieveAgreesWithTheValidator(t *testing.T) {
	values := strings.Fields(`null true 0 1 1.0 1.5 2 "" "a" "é" "\u0061" "ab" "ba" [] {} 1, [1,] {"a":1,"a":1}`)
	for _, v := range values {
		values = append(values, "["+v+"]", "["+v+","+v+"]", `{"a":`+v+`}`, `{"b":`+v+`,"a":1}`, `{"c":`+v+`}`)
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			doc := drawSchema(t, 2)
			s := Compile(rawjson.Value(doc))
			for _, v := range values {
				agree(t, s, doc, v)
			}
		}
	})
}

func FuzzSieve(f *testing.F) {
	f.Add(usual, `{"path":"a","limit":2,"mode":"tail","edits":[{"line":1}]}`)
	f.Fuzz(func(t *testing.T, doc, v string) {
		if rawjson.Value(doc).Kind() == '{' {
			agree(t, Compile(rawjson.Value(doc)), doc, v)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	s := Compile(rawjson.Value(usual))
	run := func(name, args string) {
		b.Run(name, func(b *testing.B) {
			v := rawjson.Value(args)
			b.SetBytes(int64(len(v)))
			for b.Loop() {
				if _, err := s.Check(v); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("small", `{"path":"docs/guide.md","limit":20,"mode":"head"}`)
	for _, n := range []int{1000, 10000} {
		edits := `"edits":[` + strings.Repeat(`{"line":12,"text":"a line of text"},`, n) + `{"line":1}]}`
		run(fmt.Sprint("text/", n), `{"path":"a","content":"`+strings.Repeat(`a line of text, as in a file\n`, n)+`"}`)
		run(fmt.Sprint("objects/", n), `{"path":"a",`+edits)
		run(fmt.Sprint("repaired/", n), `{"path":"a","limit":"2",`+edits)
	}
}
