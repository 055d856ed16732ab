package files_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func utf16LE(s string) string {
	s, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("\uFEFF" + s)
	return s
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct{ name, encoding, stored, text, edited string }{
		{"UTF-8", "", "a 汉\n", "a 汉\n", "b 汉\n"},
		{"UTF-8 with a BOM", "", "\uFEFFa 汉\n", "a 汉\n", "\uFEFFb 汉\n"},
		{"UTF-16LE", "", utf16LE("a 😀\n"), "a 😀\n", utf16LE("b 😀\n")},
		{"UTF-16BE", "", "\xfe\xff\x00a\x00 \x6c\x49\x00\n", "a 汉\n", "\xfe\xff\x00b\x00 \x6c\x49\x00\n"},
		{"UTF-16 without a BOM", "utf-16le", "a\x00 \x00\x49\x6c\n\x00", "a 汉\n", "b\x00 \x00\x49\x6c\n\x00"},
		{"GBK", "GBK", "a \xba\xba\n", "a 汉\n", "b \xba\xba\n"},
		{"Shift JIS", "shift_jis", "a \x93\xfa\n", "a 日\n", "b \x93\xfa\n"},
		{"Latin-1", "latin-1", "a \xe9\n", "a é\n", "b \xe9\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := setup(t, tree{"f": c.stored})
			letter := strings.TrimSpace(c.text[1:])
			if c.encoding != "" {
				f.refuses("read", args{"path": "f"}, "`encoding`")
				f.refuses("edit", args{"path": "f", "old": "a", "new": "b"}, "`encoding`")
				mentions(t, f.Call("search", args{"path": "f", "pattern": letter}).Text, "`encoding`")
			}
			f.gives("read", args{"path": "f", "encoding": c.encoding}, c.text)
			f.gives("search", args{"pattern": letter, "encoding": c.encoding}, "f:1:"+c.text)
			f.ok("edit", args{"path": "f", "old": "a", "new": "b", "encoding": c.encoding})
			f.holds("f", c.edited)
		})
	}
}

func TestWrongEncodings(t *testing.T) {
	f := setup(t, tree{"latin": "one\ncaf\xe9\n", "utf32": "\xff\xfe\x00\x00a\x00\x00\x00", "log": numbered(1, 20000) + "caf\xe9\n"})
	f.refuses("read", args{"path": "latin"}, "line 2", "windows-1252")
	f.refuses("read", args{"path": "log", "offset": -2}, "line 20001")
	f.refuses("read", args{"path": "latin", "encoding": "gbk"}, "not valid gbk")
	f.refuses("read", args{"path": "latin", "encoding": "klingon"}, "unknown")
	f.refuses("read", args{"path": "utf32"}, "`encoding`")
	f.refuses("edit", args{"path": "latin", "old": "one", "new": "汉", "encoding": "windows-1252"}, "cannot store")
	f.holds("latin", "one\ncaf\xe9\n")
	mentions(t, f.ok("search", args{"path": "latin", "pattern": "caf"}), "latin:2:", "`encoding`")
}
