package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An Error is a fault in a config file.
type Error struct {
	File         string
	Line, Column int // from 1; 0 if the fault has no one place
	Cause        string
	// Corrected is that line as it was probably meant, less any credential, or "".
	Corrected string
}

func (e *Error) Error() string {
	message := e.Place() + ": " + e.Cause
	if e.Corrected != "" {
		message += "\nWrite the line as: " + e.Corrected
	}
	return message
}

// Place returns the file, with the line and column if there are any.
func (e *Error) Place() string {
	if e.Line == 0 {
		return e.File
	}
	return fmt.Sprintf("%s:%d:%d", e.File, e.Line, e.Column)
}

func (d *Document) errorAt(key jsontext.Pointer, format string, args ...any) *Error {
	offset := d.offset(key)
	for ; offset < 0 && key != ""; offset = d.offset(key) {
		key = key.Parent()
	}
	return d.errorAtOffset(offset, fmt.Sprintf(format, args...))
}

func (d *Document) errorAtOffset(offset int, cause string) *Error {
	if offset < 0 {
		return &Error{File: d.File, Cause: cause}
	}
	before := d.data[:min(offset, len(d.data))]
	return &Error{
		File:   d.File,
		Line:   bytes.Count(before, []byte("\n")) + 1,
		Column: utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1,
		Cause:  cause,
	}
}

// errorAtLine places a fault that a parser reported by line and byte column.
func (d *Document) errorAtLine(line, column int, cause string) *Error {
	start, _ := d.span(line)
	return d.errorAtOffset(start+column-1, cause)
}

// span returns where line n starts and ends, less its line end.
func (d *Document) span(n int) (start, end int) {
	for line := range bytes.Lines(d.data) {
		if n--; n < 1 {
			return start, start + len(bytes.TrimRight(line, "\r\n"))
		}
		start += len(line)
	}
	return start, start
}

func (d *Document) line(n int) string {
	start, end := d.span(n)
	return string(d.data[start:end])
}

// wrongValue explains an error from decoding the value at key.
func (d *Document) wrongValue(key jsontext.Pointer, err error) *Error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return d.twice(key + syntax.JSONPointer)
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return d.errorAt(key, "%s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	key += wrong.JSONPointer
	want := "a table"
	switch wrong.GoType.Kind() {
	case reflect.String:
		want = "a string in quotes"
	case reflect.Bool:
		want = "true or false, without quotes"
	case reflect.Int:
		want = "a whole number, without quotes"
	case reflect.Float64:
		want = "a number, without quotes"
	case reflect.Slice:
		want = `a list, such as ["a", "b"]`
		if wrong.GoType.Elem().Kind() == reflect.Struct {
			want = "a list of tables, each under [[" + key.LastToken() + "]]"
		}
	default:
	}
	cause := "must be " + want
	if wrong.Err != nil && strings.HasPrefix(wrong.Err.Error(), "must be") {
		cause = wrong.Err.Error()
	}
	return d.errorAt(key, "%s %s", dotted(key), cause)
}

func (d *Document) twice(key jsontext.Pointer) *Error {
	return d.errorAt(key, "%s is written twice, and hosts read only the last. Merge the two", dotted(key))
}

func dotted(key jsontext.Pointer) string { return strings.Join(slices.Collect(key.Tokens()), ".") }
