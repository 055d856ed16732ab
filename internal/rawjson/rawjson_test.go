package rawjson_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/rawjson"
)

func TestEditsKeepEverythingElse(t *testing.T) {
	const doc = `{"z":9007199254740993,"a":{"y": 1.0, "x":"\ud83d"},"no":null}`
	o, err := rawjson.Parse([]byte(doc))
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"z":9007199254740993,"a":{"y": 1.0, "x":"\ud83d"},"b":"<\"\n>"}`
	if got := o.WithText("b", "old").WithText("b", "<\"\n>").Without("no").Value(); string(got) != want {
		t.Errorf("edited: %s", got)
	}
	if got := o.Value(); string(got) != doc {
		t.Errorf("the original became %s", got)
	}
	if o.Has("no") || o.Get("no") == nil || o.Object("a").Text("x") != "\ufffd" || o.Object("z") != nil {
		t.Errorf("misread %s", doc)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, doc := range []string{``, `{`, `{"a"}`, `{"a":1,}`, `{} {}`, "{}\u00a0", `{"a":` + strings.Repeat("[", 20000)} {
		if o, err := rawjson.Parse([]byte(doc)); err == nil || errors.Is(err, rawjson.ErrNotObject) {
			t.Errorf("%.20q: %v, %v", doc, o, err)
		}
	}
	if _, err := rawjson.Parse([]byte(`[]`)); !errors.Is(err, rawjson.ErrNotObject) {
		t.Errorf("an array: %v", err)
	}
}

func TestCanonical(t *testing.T) {
	got := rawjson.Canonical(rawjson.Value(`{ "b": "\u0061", "a": [9007199254740993] }`))
	if string(got) != `{"a":[9007199254740993],"b":"a"}` {
		t.Errorf("got %s", got)
	}
}

func TestUnquoteUndoesQuote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.String().Draw(t, "s")
		if got := rawjson.Unquote(rawjson.Quote(s)); got != s {
			t.Fatalf("got %q", got)
		}
	})
}

// FuzzParse holds Parse and AsArray to the library's own idea of valid JSON.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{` {"a":[1,{"b":null}],"\u0063":"\ud83d"} `, `[1, "a" ,[]]`, `{"a":1,"a":2}`, `[1,]`, ` "a" `} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, doc []byte) {
		v, original := rawjson.Value(doc), bytes.Clone(doc)
		var again rawjson.Value
		if o := rawjson.AsObject(v); o != nil {
			again = o.Value()
		} else if items := rawjson.AsArray(v); items != nil {
			again = rawjson.Array(items...)
		}
		if want := v.IsValid(rawjson.Lenient) && (v.Kind() == '{' || v.Kind() == '['); want != (again != nil) {
			t.Fatalf("read as %q", again)
		}
		if again != nil && !bytes.Equal(rawjson.Canonical(again), rawjson.Canonical(v)) || !bytes.Equal(doc, original) {
			t.Fatalf("%q became %q", original, again)
		}
		var s string
		if v.Kind() == '"' && rawjson.Decode(v, &s) == nil && !bytes.Equal(rawjson.Quote(rawjson.Unquote(v)), rawjson.Quote(s)) {
			t.Fatalf("Unquote = %q, want %q", rawjson.Unquote(v), s)
		}
	})
}
