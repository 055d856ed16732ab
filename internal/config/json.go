package config

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/patchbay/patchbay/internal/rawjson"
)

const maxDepth = 1000 // hujson recurses, and has no limit of its own

func (d *Document) readJSON() error {
	if at := tooDeep(d.data); at >= 0 {
		return d.errorAtOffset(at, "brackets are nested more than 1,000 deep")
	}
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

// tooDeep returns the offset of the first bracket beyond maxDepth, or -1. Those in strings and comments do not count.
func tooDeep(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '{', '[':
			if depth++; depth > maxDepth {
				return i
			}
		case '}', ']':
			depth--
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '/':
			i += max(commentLength(data[i:])-1, 0)
		}
	}
	return -1
}

// commentLength returns the length of the comment that data starts with, or 0.
func commentLength(data []byte) int {
	switch {
	case bytes.HasPrefix(data, []byte("//")):
		line, _, _ := bytes.Cut(data, []byte("\n"))
		return len(line)
	case bytes.HasPrefix(data, []byte("/*")):
		inside, _, _ := bytes.Cut(data[2:], []byte("*/"))
		return len(inside) + len("/**/")
	}
	return 0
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
		if n := commentLength(d.data[i:]); n > 0 {
			cause, length = "there is a comment", n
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
