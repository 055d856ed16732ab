package files

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A charset is how one file stores its text.
type charset struct {
	name     string
	bom      string
	encoding encoding.Encoding // nil for UTF-8
}

// charsetOf returns the charset of a file that starts with head. A byte order
// mark outranks what was declared.
func charsetOf(head []byte, declared charset) charset {
	if len(head) == 0 || head[0] < utf8.RuneSelf {
		return declared
	}
	for _, c := range []charset{
		{"UTF-8", "\xef\xbb\xbf", nil},
		{"UTF-16", "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"UTF-16", "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	} {
		if bytes.HasPrefix(head, []byte(c.bom)) {
			return c
		}
	}
	return declared
}

// charsetNamed returns the charset that an encoding argument names, by default UTF-8.
func charsetNamed(name string) (charset, error) {
	if name == "" {
		return charset{name: "UTF-8"}, nil
	}
	// Models also use Python's spellings.
	for _, label := range []string{name, strings.ReplaceAll(name, "_", "-"), strings.ReplaceAll(name, "-", "")} {
		if enc, err := htmlindex.Get(label); enc == unicode.UTF8 {
			return charset{name: "UTF-8"}, nil
		} else if err == nil {
			return charset{name: name, encoding: enc}, nil
		}
	}
	return charset{}, fmt.Errorf("The encoding %q is unknown. Use a name such as windows-1252, gbk, big5, shift_jis, euc-kr or utf-16le.", name)
}

// reader decodes r, which starts after the byte order mark.
func (c charset) reader(r io.Reader) io.Reader {
	if c.encoding == nil {
		return r
	}
	return transform.NewReader(r, c.encoding.NewDecoder())
}

// encode returns the bytes of a file that holds s.
func (c charset) encode(s string) ([]byte, error) {
	var err error
	if c.encoding != nil {
		s, err = c.encoding.NewEncoder().String(s)
	}
	return []byte(c.bom + s), err
}
