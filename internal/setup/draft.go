package setup

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// A draft is a file being edited, with what it takes to undo the edits later.
type draft struct {
	*edit.File
	keys       [][]string
	paragraphs []string
	// doomed says that saving deletes the file.
	doomed bool
}

// set gives key a value, or removes it for nil.
func (d *draft) set(v rawjson.Value, key ...string) error {
	before := d.Text
	err := d.Set(v, key...)
	if d.Text != before && !slices.ContainsFunc(d.keys, func(k []string) bool { return slices.Equal(k, key) }) {
		d.keys = append(d.keys, key)
	}
	return err
}

func (d *draft) add(paragraph string) {
	d.Append(paragraph)
	d.paragraphs = append(d.paragraphs, paragraph)
}

func (d *draft) save() error {
	if d.doomed && d.Exists() {
		return d.Delete()
	}
	return d.Save()
}

// An undo takes back the edits of one draft.
type undo struct {
	File string `json:"file"`
	// Own says that the file is Patchbay's config.
	Own     bool   `json:"own"`
	Existed bool   `json:"existed"`
	Before  []byte `json:"before"`
	// After is the digest of the text as it was left.
	After      string    `json:"after"`
	Keys       []setting `json:"keys"`
	Paragraphs []string  `json:"paragraphs"`
}

// A setting is a key, and the value that it was left with, if any.
type setting struct {
	Key   []string      `json:"key"`
	Value rawjson.Value `json:"value,omitzero"`
}

func digest(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }

func (d *draft) undo() undo {
	u := undo{File: d.Path, Existed: d.Exists(), Before: []byte(d.Original()), After: digest(d.Text), Paragraphs: d.paragraphs}
	if doc, err := d.Document(); err == nil { // an instruction file is no document, and has no keys
		for _, key := range d.keys {
			u.Keys = append(u.Keys, setting{key, doc.Value(key...)})
		}
	}
	return u
}

// revert gives back the very bytes if nobody has touched the file since. Otherwise
// it takes back each edit that still stands, and returns the keys of the others.
func (d *draft) revert(u undo) (kept [][]string, err error) {
	if digest(d.Text) == u.After {
		d.Text, d.doomed = string(u.Before), !u.Existed
		return nil, nil
	}
	for _, s := range u.Keys {
		doc, err := d.Document()
		if err != nil {
			return nil, err
		}
		if now := doc.Value(s.Key...); edit.Same(now, s.Value) {
			if err := d.Restore(string(u.Before), s.Key...); err != nil {
				return nil, err
			}
		} else if now != nil {
			kept = append(kept, s.Key)
		}
	}
	for _, paragraph := range u.Paragraphs {
		if kept == nil || !strings.Contains(paragraph, `action = "confirm"`) { // a server that stays must not lose a guard
			d.Cut(paragraph)
		}
	}
	return kept, nil
}

// overlay sets v at key, where old now stands. Members that only old has stay.
func (d *draft) overlay(v rawjson.Value, old rawjson.Object, key ...string) error {
	if old == nil || v.Kind() != '{' {
		return d.set(v, key...)
	}
	for _, m := range rawjson.AsObject(v) {
		if err := d.overlay(m.Value, old.Object(m.Name), append(slices.Clip(key), m.Name)...); err != nil {
			return err
		}
	}
	return nil
}
