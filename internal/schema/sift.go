package schema

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A reader, unlike a [rawjson.Scanner], refuses repeated keys.
type reader struct {
	jsontext.Decoder
	buf bytes.Buffer
}

var readers = sync.Pool{New: func() any { return new(reader) }}

func (r *reader) reset(src []byte) {
	r.buf = *bytes.NewBuffer(src)
	r.Reset(&r.buf, jsontext.AllowInvalidUTF8(true))
}

// skip reads a delimiter.
func (r *reader) skip() bool {
	_, err := r.ReadToken()
	return err == nil
}

// passes reports whether v is certainly valid.
func (s *sieve) passes(v rawjson.Value) bool {
	r := readers.Get().(*reader)
	r.reset(v)
	ok := s.value(r) && int(r.InputOffset()) == len(bytes.TrimRight(v, " \t\r\n"))
	r.reset(nil)
	readers.Put(r)
	return ok
}

func (s *sieve) takes(kind jsontext.Kind) bool {
	if s.branches != nil {
		return s.branch(kind) != nil
	}
	return strings.IndexByte(s.kinds, byte(kind)) >= 0
}

// branch picks the first alternative for a kind. Trying others would mean going back.
func (s *sieve) branch(kind jsontext.Kind) *sieve {
	for _, branch := range s.branches {
		if branch.takes(kind) {
			return branch
		}
	}
	return nil
}

func (s *sieve) value(r *reader) bool {
	if s == nil {
		_, err := r.ReadValue()
		return err == nil
	}
	switch kind := r.PeekKind(); {
	case !s.takes(kind):
		return false
	case s.branches != nil:
		return s.branch(kind).value(r)
	case kind == '{':
		return s.choices == nil && s.object(r)
	case kind == '[':
		return s.choices == nil && s.array(r)
	}
	v, err := r.ReadValue()
	return err == nil && s.scalar(v)
}

func (s *sieve) object(r *reader) bool {
	var seen uint64
	for r.skip(); r.PeekKind() != '}'; {
		quoted, err := r.ReadValue()
		if err != nil {
			return false
		}
		f, declared := s.properties[string(unquoted(quoted))]
		if !declared {
			f.sieve = s.extra
		}
		if !f.sieve.value(r) {
			return false
		}
		seen |= f.bit
	}
	return r.skip() && seen == s.required
}

func (s *sieve) array(r *reader) bool {
	n := 0.0
	for r.skip(); r.PeekKind() != ']'; n++ {
		if !s.items.value(r) {
			return false
		}
	}
	return r.skip() && s.count.has(n)
}

func (s *sieve) scalar(v rawjson.Value) bool {
	if s.choices != nil && !slices.ContainsFunc(s.choices, func(choice rawjson.Value) bool { return bytes.Equal(choice, v) }) {
		return false
	}
	switch v.Kind() {
	case '0':
		x, err := strconv.ParseFloat(string(v), 64)
		return err == nil && s.number.has(x) && (!s.whole || x == math.Trunc(x))
	case '"':
		if s.pattern == nil && s.length.low <= 0 && float64(len(v)) <= s.length.high {
			return true
		}
		text := unquoted(v)
		return s.length.has(float64(utf8.RuneCount(text))) && (s.pattern == nil || s.pattern.Match(text))
	}
	return true
}

// unquoted copies a JSON string only if it has to.
func unquoted(v rawjson.Value) []byte {
	if bytes.IndexByte(v, '\\') < 0 && utf8.Valid(v) {
		return v[1 : len(v)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, v) // invalid UTF-8 is replaced
	return text
}
