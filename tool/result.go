package tool

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Result is what a tool returns when plain text or JSON will not do.
type Result struct {
	Content []Content
	// Structured is a JSON object. Some hosts show a model only this, and others
	// only Content, so each must be enough alone.
	Structured jsontext.Value
	IsError    bool
}

// Content is text or, if Data is not nil, binary data such as an image.
type Content struct {
	Text     string
	Data     []byte
	MIMEType string
}

// Text returns text content.
func Text(s string) Content { return Content{Text: s} }

// Image returns image content.
func Image(data []byte, mimeType string) Content { return Content{Data: data, MIMEType: mimeType} }

// Reply returns a successful result.
func Reply(content ...Content) *Result { return &Result{Content: content} }

// An Error tells a model or a person what happened, why, and what to do next.
// Handlers may return any error; this type is a reminder to give all three.
type Error struct {
	What, Why, Next string
}

func (e *Error) Error() string {
	s := e.What
	if e.Why != "" {
		s += ": " + e.Why
	}
	if !strings.HasSuffix(s, ".") && !strings.HasSuffix(s, "?") {
		s += "."
	}
	return strings.TrimSpace(s + " " + e.Next)
}

// failure says so in its text too, because some hosts do not show a model isError.
func failure(err error) *Result {
	return &Result{Content: []Content{Text("Error: " + err.Error())}, IsError: true}
}

func resultOf(out any) (*Result, error) {
	switch out := out.(type) {
	case string:
		return Reply(Text(out)), nil
	case *Result:
		return out, nil
	}
	data, err := json.Marshal(out, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, fmt.Errorf("the tool ran, but its result cannot be sent as JSON: %w", err)
	}
	result := Reply(Text(string(data)))
	if jsontext.Value(data).Kind() == '{' {
		result.Structured = data
	}
	return result, nil
}

func (r *Result) encode() rawjson.Object {
	if r == nil {
		r = new(Result)
	}
	size := len("[]")
	for _, c := range r.Content {
		size += 64 + len(c.Text) + len(c.Text)/8 + base64.StdEncoding.EncodedLen(len(c.Data))
	}
	out := append(make([]byte, 0, size), '[')
	for i, c := range r.Content {
		if i > 0 {
			out = append(out, ',')
		}
		out = c.appendBlock(out)
	}
	result := rawjson.Object{{Name: "content", Value: append(out, ']')}}
	if r.Structured != nil {
		result = result.With("structuredContent", r.Structured)
	}
	if r.IsError {
		result = result.With("isError", rawjson.Value("true"))
	}
	return result
}

func (c Content) appendBlock(out []byte) []byte {
	if c.Data == nil {
		return append(rawjson.AppendQuote(append(out, `{"type":"text","text":`...), c.Text), '}')
	}
	kind := "image"
	if strings.HasPrefix(c.MIMEType, "audio/") {
		kind = "audio"
	}
	out = fmt.Appendf(out, `{"type":%q,"mimeType":%s,"data":"`, kind, rawjson.Quote(c.MIMEType))
	return append(base64.StdEncoding.AppendEncode(out, c.Data), `"}`...)
}
