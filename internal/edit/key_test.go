package edit_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/rawjson"
)

var entry = rawjson.Value(`{"command":"x"}`)

func TestLayout(t *testing.T) {
	for _, c := range []struct {
		file, before, key string
		value             rawjson.Value
		after             string
	}{
		{"c.json", "", "s.p", entry, "{\n  \"s\": {\n    \"p\": {\n      \"command\": \"x\"\n    }\n  }\n}\n"},
		{"c.json", "{\n\t\"a\": 1 // one\n}", "p", entry, "{\n\t\"a\": 1, // one\n\t\"p\": {\n\t\t\"command\": \"x\"\n\t}\n}"},
		{"c.json", `{"s": {"a": 1,}}`, "s.p", entry, `{"s": {"a": 1, "p": {"command": "x"},}}`},
		{"c.json", `{"s": null}`, "s.p", entry, `{"s": {"p": {"command": "x"}}}`},
		{"c.json", "{\n  \"a\": 1, // one\n  // two\n  \"b\": 2\n}", "b", nil, "{\n  \"a\": 1 // one\n  // two\n}"},
		{"c.toml", "a = 1", "s.p", entry, "a = 1\n\n[s.p]\ncommand = \"x\""},
		{"c.toml", "s = { a = 1 }\n", "s.p", entry, "s = { p = { command = \"x\" }, a = 1 }\n"},
		{"c.toml", "[s.p]\n  a = 1 # one\n\n[t]\n", "s.p.b", rawjson.Value("2"), "[s.p]\n  a = 1 # one\n  b = 2\n\n[t]\n"},
		{"c.toml", "[s.p]\na = [\n1] # one\n", "s.p.a", rawjson.Value("2"), "[s.p]\na = 2 # one\n"},
		{"c.toml", "a = 1\n\n[s.p]\n# own\nb = 2\n\n# next\n[t]\n\n[s.p.env]\nc = 3\n", "s.p", nil, "a = 1\n\n# next\n[t]\n"},
	} {
		f := &edit.File{Path: c.file, Text: c.before}
		if err := f.Set(c.value, strings.Split(c.key, ".")...); err != nil || f.Text != c.after {
			t.Errorf("%q\n got %q, %v\nwant %q", c.before, f.Text, err, c.after)
		}
	}
}

func TestUnsoundEditsAreRefused(t *testing.T) {
	for file, before := range map[string]string{
		"broken.json": `{"s": {`, "broken.toml": "[s", "list.json": `{"s": [1]}`, "text.toml": "s = 'a'", "twice.json": `{"s": {}, "s": {"a": 1}}`,
	} {
		f := &edit.File{Path: file, Text: before}
		if err := f.Set(entry, "s", "p"); err == nil || f.Text != before {
			t.Errorf("%s became %q, with error %v", file, f.Text, err)
		}
	}
}

// A sample is a generated config with its servers under "s".
type sample struct {
	file    edit.File
	servers []string
	// others are the pieces of text that belong to no server.
	others []string
}

func (s *sample) other(format string) string {
	s.others = append(s.others, fmt.Sprintf(format, len(s.others)))
	return s.others[len(s.others)-1]
}

func generate(t *rapid.T) *sample {
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
	s := &sample{servers: rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b.c", "d e", "汉", "s"}), 1, 4, rapid.ID).Draw(t, "servers")}
	var parts []string
	if pick("json", "toml") == "json" {
		gap := func() string {
			form := pick("", " ", "\n", "\n\t", "\n\n    ", " // }, %d\n  ", "/* \"%d */")
			if strings.Contains(form, "%") {
				return s.other(strings.TrimRight(form, "\n ")) + form[len(strings.TrimRight(form, "\n ")):]
			}
			return form
		}
		text := gap() + "{" + gap() + s.other(`"big": 9007199254740993%d`) + "," + gap() + `"s": {`
		for _, name := range s.servers {
			parts = append(parts, gap()+`"`+name+`": `+pick(`{}`, "{\n \"args\": [\"}\",], // own\n}")+gap())
		}
		s.file = edit.File{Path: "c.json", Text: text + strings.Join(parts, ",") + pick("", ",") + gap() + "}" + gap() + "}" + gap()}
	} else {
		note := func() string { return pick("", "\n", "\n\n") + s.other("# [s.a] %d") + "\n" + pick("", "\n") }
		form := pick("headers", "dotted", "inline", "under")
		for _, name := range s.servers {
			parts = append(parts, strings.ReplaceAll(map[string]string{
				"headers": pick("[s.N]\nx = '''\n[t]\n''' # own\n", "  [ s . N ]\n# own\nx = [\n1,\n]\n\n[s.N.env]\ny = 1\n"),
				"dotted":  "s.N.x = 1\ns.N.env = { y = 2 }\n", "inline": "N = { x = '}' }", "under": "N = { x = 1 } # own\n",
			}[form], "N", `"`+name+`"`))
		}
		text := note() + s.other("n = 0x1%d") + "\n"
		switch form {
		case "inline":
			text += "s = {" + pick("", " ") + strings.Join(parts, pick(",", " , ")) + " }\n"
		case "under":
			text += "[s]\n"
			fallthrough
		default:
			for i, part := range parts {
				parts[i] = note() + part
			}
			text += strings.Join(parts, "")
		}
		if pick("more", "") != "" {
			text += note() + s.other("[t%d]") + "\n"
		}
		s.file = edit.File{Path: "c.toml", Text: strings.TrimSuffix(text, pick("", "\n"))}
	}
	s.file.Text = strings.ReplaceAll(s.file.Text, "\n", pick("\n", "\r\n"))
	return s
}

func TestEditsKeepEverythingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := generate(t)
		f, original := &s.file, s.file.Text
		step := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatalf("%v\n%s", err, f.Text)
			}
			rest := f.Text
			for _, piece := range s.others {
				var found bool
				if _, rest, found = strings.Cut(rest, piece); !found {
					t.Fatalf("%q is lost or out of order in\n%s", piece, f.Text)
				}
			}
			if strings.Contains(f.Text, "\r") && strings.Count(f.Text, "\r\n") != strings.Count(f.Text, "\n") {
				t.Fatalf("line ends are mixed in %q", f.Text)
			}
		}
		value := rawjson.Object{}.WithText("command", rapid.String().Draw(t, "command")).Value()
		step(f.Set(value, "s", "new"))
		added := f.Text
		if step(f.Set(value, "s", "new")); f.Text != added || !isSubsequence(original, added) {
			t.Fatalf("adding changed %q into %q, and again into %q", original, added, f.Text)
		}
		step(f.Set(rawjson.Value(`["a"]`), "s", "new", "args"))
		if step(f.Remove("s", "new")); squeeze(f.Text) != squeeze(original) || f.Path == "c.toml" && f.Text != original {
			t.Fatalf("removing gave back %q for %q", f.Text, original)
		}
		for _, name := range rapid.Permutation(s.servers).Draw(t, "order") {
			step(f.Remove("s", name))
		}
		for _, name := range s.servers {
			step(f.Restore(original, "s", name))
		}
		before, _ := (&edit.File{Path: f.Path, Text: original}).Document()
		if after, _ := f.Document(); !edit.Same(before.Tree.Value(), after.Tree.Value()) {
			t.Fatalf("restoring gave back %q for %q", f.Text, original)
		}
	})
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

func isSubsequence(part, whole string) bool {
	for i := range len(whole) {
		part = strings.TrimPrefix(part, whole[i:i+1])
	}
	return part == ""
}

func FuzzEdit(f *testing.F) {
	for _, seed := range []string{"[s.a]\nx = 1", "s = {a = {x = 1}}", "s.a.x = 1\n[[s.a.y]]", `{"s": {"a": {}, /**/ "b": 1,}} //`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := &edit.File{Path: "config", Text: text}
		for _, change := range []func() error{
			func() error { return file.Set(entry, "s", "p") },
			func() error { return file.Set(entry, "s", "a", "x") },
			func() error { return file.Remove("s", "a") },
			func() error { return file.Restore(text, "s", "a") },
		} {
			before := file.Text
			err := change()
			if _, broken := file.Document(); file.Text != before && (err != nil || broken != nil) {
				t.Fatalf("%q became %q: %v, %v", before, file.Text, err, broken)
			}
		}
	})
}

func TestCutUndoesAppend(t *testing.T) {
	for _, before := range []string{"", "a", "a\n", "a\r\n\r\n", "one\ntwo\nthree\n"} {
		f := &edit.File{Text: before}
		f.Append("one\ntwo\n")
		for range 2 {
			if f.Cut("one\ntwo\n"); f.Text != before {
				t.Errorf("%q became %q", before, f.Text)
			}
		}
	}
}
