package wire

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// The headers of Streamable HTTP, in canonical form.
const (
	HeaderVersion = "Mcp-Protocol-Version"
	HeaderSession = "Mcp-Session-Id"
	HeaderMethod  = "Mcp-Method"
	HeaderName    = "Mcp-Name"
)

const (
	mirrorKeyword            = "x-mcp-header"
	encodedStart, encodedEnd = "=?base64?", "?="
)

// A Mirror is an argument that a tool wants repeated in an HTTP header.
type Mirror struct {
	header string
	path   []string
}

// Mirrors returns what an input schema marks with x-mcp-header, or why the marks are invalid.
func Mirrors(schema rawjson.Value) ([]Mirror, error) {
	if !strings.Contains(string(schema), mirrorKeyword) {
		return nil, nil
	}
	var found []Mirror
	if err := findMirrors(schema, nil, true, &found); err != nil {
		return nil, err
	}
	return found, nil
}

// findMirrors walks a schema. direct says that only "properties" led to it.
func findMirrors(schema rawjson.Value, path []string, direct bool, found *[]Mirror) error {
	const maxDepth = 64
	if len(path) > maxDepth {
		return nil
	}
	fields := rawjson.AsObject(schema)
	if fields.Get(mirrorKeyword) != nil {
		name, kind := fields.Text(mirrorKeyword), fields.Text("type")
		header := http.CanonicalHeaderKey("Mcp-Param-" + name)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return fmt.Errorf("%s %q is not a header name", mirrorKeyword, name)
		case !direct || kind != "string" && kind != "integer" && kind != "boolean":
			return fmt.Errorf("%s %q is not on a plain string, integer or boolean property", mirrorKeyword, name)
		case slices.ContainsFunc(*found, func(m Mirror) bool { return m.header == header }):
			return fmt.Errorf("%s %q is used twice", mirrorKeyword, name)
		}
		*found = append(*found, Mirror{header, slices.Clone(path)})
	}
	for _, item := range rawjson.AsArray(schema) {
		fields = append(fields, rawjson.Member{Value: item})
	}
	for _, field := range fields {
		children := rawjson.Object{field}
		if field.Name == "properties" {
			children = rawjson.AsObject(field.Value)
		}
		for _, child := range children {
			if err := findMirrors(child.Value, append(path, child.Name), direct && field.Name == "properties", found); err != nil {
				return err
			}
		}
	}
	return nil
}

// mirrored calls each for every header that must repeat a part of the request m.
func mirrored(m *Message, mirrors []Mirror, each func(header string, value rawjson.Value)) {
	if key := NameKey(m.Method); key != "" {
		each(HeaderName, m.Params.Get(key))
	}
	for _, mirror := range mirrors {
		value := m.Params.Get("arguments")
		for _, name := range mirror.path {
			value = rawjson.AsObject(value).Get(name)
		}
		if value.Kind() == 'n' {
			value = nil
		}
		each(mirror.header, value)
	}
}

// SetHeaders adds the headers that revision 2026-07-28 requires of the request m.
func SetHeaders(h http.Header, m *Message, mirrors []Mirror) {
	h.Set(HeaderMethod, m.Method)
	mirrored(m, mirrors, func(header string, value rawjson.Value) {
		if value != nil {
			h.Set(header, encodeHeader(rawjson.Plain(value)))
		}
	})
}

// CheckHeaders reports a header that [SetHeaders] would have set otherwise.
func CheckHeaders(h http.Header, m *Message, mirrors []Mirror) error {
	var wrong string
	if h.Get(HeaderMethod) != m.Method {
		wrong = HeaderMethod
	}
	mirrored(m, mirrors, func(header string, value rawjson.Value) {
		if (h[header] == nil) != (value == nil) || value != nil && !headerHolds(h.Get(header), value) {
			wrong = header
		}
	})
	if wrong != "" {
		return Errorf(CodeHeaderMismatch, "The %s header is missing or differs from the request's body. Send the same value in both.", wrong)
	}
	return nil
}

func encodeHeader(s string) string {
	unsafe := strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	if unsafe || s != strings.TrimSpace(s) || strings.HasPrefix(s, encodedStart) && strings.HasSuffix(s, encodedEnd) {
		return encodedStart + base64.StdEncoding.EncodeToString([]byte(s)) + encodedEnd
	}
	return s
}

func headerHolds(header string, value rawjson.Value) bool {
	if rest, ok := strings.CutPrefix(header, encodedStart); ok && strings.HasSuffix(rest, encodedEnd) {
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(rest, encodedEnd))
		if err != nil {
			return false
		}
		header = string(decoded)
	}
	if value.Kind() == '0' {
		a, err := strconv.ParseFloat(header, 64)
		b, _ := strconv.ParseFloat(string(value), 64)
		return err == nil && a == b
	}
	return header == rawjson.Plain(value)
}
