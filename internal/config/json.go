package config

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/patchbay/patchbay/internal/rawjson"
)

func (d *Document) readJSON() error {
	data := append(bytes.Clone(d.data), '\n') // ends a final comment
	if len(bytes.TrimSpace(data)) == 0 {      // as editors create it
		data = []byte("{}")
	}
	syntax, err := hujson.Parse(data)
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		_, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		if strings.HasPrefix(cause, "invalid literal") { // it goes on to quote the value, which may be a credential
			cause = "this is not a JSON value. Text goes in straight double quotes, with each backslash written twice"
		}
		return d.errorAtLine(line, column, cause)
	}
	d.offset = func(key jsontext.Pointer) int {
		if found := syntax.Find(string(key)); found != nil {
			return found.StartOffset
		}
		return -1
	}
	standard := syntax.Clone()
	standard.Minimize()
	if d.Tree = rawjson.AsObject(standard.Pack()); d.Tree == nil {
		return d.errorAtOffset(0, "the file must be one JSON object, from { to }")
	}
	return nil
}

// Strict returns the first place that a stricter reader of JSON stops at: a
// comma before a closing bracket or, unless it allows those, a comment.
func (d *Document) Strict(allowComments bool) *Error {
	standard, err := hujson.Standardize(append(bytes.Clone(d.data), '\n'))
	if !d.JSON || err != nil {
		return nil
	}
	for i := 0; i < len(d.data); i++ {
		if d.data[i] == standard[i] {
			continue
		}
		cause, length := "a comma stands before a closing bracket", 1
		switch rest := d.data[i:]; {
		case bytes.HasPrefix(rest, []byte("//")):
			line, _, _ := bytes.Cut(rest, []byte("\n"))
			cause, length = "there is a comment", len(line)
		case bytes.HasPrefix(rest, []byte("/*")):
			cause, length = "there is a comment", bytes.Index(rest[2:], []byte("*/"))+4
		}
		if length > 1 && allowComments {
			i += length - 1
			continue
		}
		fault := d.errorAtOffset(i, cause)
		if start, end := d.span(fault.Line); i+length <= end+1 {
			fault.Corrected = Redact(strings.TrimSpace(string(d.data[start:i]) + string(d.data[min(i+length, end):end])))
		}
		return fault
	}
	return nil
}
