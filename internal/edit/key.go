package edit

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// A syntax changes a file that is known to parse.
type syntax interface {
	set(key []string, v rawjson.Value)
	remove(key []string)
	// copyFrom adds what another file has at key as it is written there, if it can.
	copyFrom(other string, key []string)
}

// Document parses the file as it now stands.
func (f *File) Document() (*config.Document, error) {
	return config.ParseDocument(f.Path, []byte(f.Text))
}

// Set gives key the value v in a TOML or JSON file, and makes the tables
// above it. A nil value removes the key.
func (f *File) Set(v rawjson.Value, key ...string) error {
	if v == nil {
		return f.Remove(key...)
	}
	return f.change(key, v, func(s syntax) { s.set(key, v) })
}

// Remove takes key out of a TOML or JSON file, with the comments inside its value.
func (f *File) Remove(key ...string) error {
	return f.change(key, nil, func(s syntax) { s.remove(key) })
}

// Restore gives key the value that it had in an earlier text of the file, comments included.
func (f *File) Restore(earlier string, key ...string) error {
	doc, err := config.ParseDocument(f.Path, []byte(earlier))
	if err != nil {
		return err
	}
	v := doc.Value(key...)
	if f.change(key, v, func(s syntax) { s.copyFrom(earlier, key) }) == nil {
		return nil
	}
	return f.Set(v, key...)
}

// change keeps what apply does only if the file then reads as it did, but for v at key.
func (f *File) change(key []string, v rawjson.Value, apply func(syntax)) error {
	before, err := f.Document()
	if err != nil || Same(before.Value(key...), v) {
		return err
	}
	table := before.Tree
	for _, name := range key {
		if len(table)-len(table.Without(name)) > 1 {
			return fmt.Errorf("%s was left alone, because %q is written twice in it. Merge the two", f.Path, name)
		}
		table = table.Object(name)
	}
	text := f.Text
	if before.JSON {
		apply(jsonFile{f})
	} else {
		apply(tomlFile{f})
	}
	after, err := f.Document()
	if err != nil || !Same(after.Value(key...), v) || !Same(without(before.Tree, key).Value(), without(after.Tree, key).Value()) {
		f.Text = text
		return fmt.Errorf("%s was left alone, because %s cannot be changed without disturbing the rest. Edit it by hand", f.Path, strings.Join(key, "."))
	}
	return nil
}

// Same reports whether two values, either of which may be absent, mean the same.
func Same(a, b rawjson.Value) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return bytes.Equal(rawjson.Canonical(a), rawjson.Canonical(b))
}

// without returns tree less key and any table that held nothing else.
func without(tree rawjson.Object, key []string) rawjson.Object {
	if len(key) > 1 {
		inner := tree.Object(key[0])
		if inner == nil && tree.Has(key[0]) {
			return tree
		}
		if inner = without(inner, key[1:]); len(inner) > 0 {
			return tree.With(key[0], inner.Value())
		}
	}
	return tree.Without(key[0])
}

// nest returns v inside one object for each name of key.
func nest(key []string, v rawjson.Value) rawjson.Value {
	if len(key) == 0 {
		return v
	}
	return rawjson.Object{{Name: key[0], Value: nest(key[1:], v)}}.Value()
}
