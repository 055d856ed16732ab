package rawjson

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const space = " \t\r\n" // all that JSON takes as white space

// ErrNotObject reports valid JSON of another kind where an object was wanted.
var ErrNotObject = errors.New("not a JSON object")

// Lenient accepts what JavaScript peers really send: half a surrogate pair
// where a string was cut, and repeated keys.
var Lenient = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
)

// A Scanner makes one validating pass over a document. The values that it
// returns are slices of that document. Nesting beyond 10,000 levels is refused.
type Scanner struct {
	dec jsontext.Decoder
	buf bytes.Buffer
	src []byte
}

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// Scan lets read consume the one value in src, and fails if anything follows it.
func Scan(src []byte, read func(*Scanner) error) error {
	s := scanners.Get().(*Scanner)
	s.reset(src)
	defer func() {
		s.reset(nil)
		scanners.Put(s)
	}()
	if err := read(s); err != nil {
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		return err
	}
	if len(bytes.TrimLeft(src[s.dec.InputOffset():], space)) > 0 {
		return errors.New("more text follows the JSON value")
	}
	return nil
}

func (s *Scanner) reset(src []byte) {
	s.src, s.buf = src, *bytes.NewBuffer(src)
	s.dec.Reset(&s.buf, Lenient)
}

// Kind returns the kind of the next value.
func (s *Scanner) Kind() jsontext.Kind { return s.dec.PeekKind() }

// Value reads the next value.
func (s *Scanner) Value() (Value, error) {
	v, err := s.dec.ReadValue()
	if err != nil {
		return nil, err
	}
	end := int(s.dec.InputOffset())
	return s.src[end-len(v) : end : end], nil
}

// Members reads an object, calling each to consume the value of every member.
func (s *Scanner) Members(each func(name string) error) error {
	if s.Kind() != '{' {
		if _, err := s.Value(); err != nil {
			return err
		}
		return ErrNotObject
	}
	if _, err := s.dec.ReadToken(); err != nil {
		return err
	}
	for s.Kind() != '}' {
		name, err := s.dec.ReadToken()
		if err != nil {
			return err
		}
		if err := each(name.String()); err != nil {
			return err
		}
	}
	_, err := s.dec.ReadToken()
	return err
}

// Object reads an object.
func (s *Scanner) Object() (Object, error) {
	o := make(Object, 0, 4)
	err := s.Members(func(name string) error {
		v, err := s.Value()
		o = append(o, Member{name, v})
		return err
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

// Parse splits an encoded object into its members, which are slices of src.
func Parse(src []byte) (o Object, err error) {
	err = Scan(src, func(s *Scanner) error {
		o, err = s.Object()
		return err
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

// AsObject returns v's members, or nil if v is not an object.
func AsObject(v Value) Object {
	if v.Kind() != '{' {
		return nil
	}
	o, _ := Parse(v)
	return o
}

// AsArray returns v's elements, or nil if v is not an array.
func AsArray(v Value) []Value {
	if v.Kind() != '[' {
		return nil
	}
	items := []Value{}
	err := Scan(v, func(s *Scanner) error {
		_, err := s.dec.ReadToken()
		for err == nil && s.Kind() != ']' {
			var item Value
			item, err = s.Value()
			items = append(items, item)
		}
		if err == nil {
			_, err = s.dec.ReadToken()
		}
		return err
	})
	if err != nil {
		return nil
	}
	return items
}
