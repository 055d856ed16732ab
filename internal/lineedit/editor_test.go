package lineedit

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

func editor(keys string, out io.Writer) *Editor {
	e := New(strings.NewReader(keys), out)
	e.History = []string{"older", "newer"}
	e.Complete = func(word string) []string {
		return slices.DeleteFunc([]string{"/help", "/review", "/revise"}, func(c string) bool { return !strings.HasPrefix(c, word) })
	}
	return e
}

func TestKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"你好吗\x7f\x1b[D很":                        "你很好",
		"cafe\u0301s\x02\x7f":                   "cafs",
		"bc\x01a\x05d":                          "abcd",
		"one two  \x17three":                    "one three",
		"one two\x1bb\x0b\x01\x19 ":             "two one ",
		"one two\x01\x1bf\x15\x1b[3~":           "two",
		"\x1b[A\x1b[A\x1b[A!":                   "older!",
		"draft\x1b[A\x1b[B\x1b[B":               "draft",
		"gone\x03kept":                          "kept",
		"a\x1b\rb\nc":                           "a\nb",
		"\x1b[200~a~\r\nb\r\t\x1b[2J\x1b[201~.": "a~\nb\n\t\\u001b[2J.",
		"/h\t":                                  "/help",
		"/r\t\t":                                "/revi",
		"a\x1b[15~\x00b":                        "ab",
	} {
		if got, err := editor(keys+"\r", io.Discard).Read("> "); got != want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", keys, got, err, want)
		}
	}
}

func TestEndings(t *testing.T) {
	for keys, want := range map[string]error{"\x03": ErrInterrupted, "\x04": io.EOF, "half": io.EOF} {
		if _, err := editor(keys, io.Discard).Read("> "); !errors.Is(err, want) {
			t.Errorf("%q gave %v", keys, err)
		}
	}
}

func TestWideCharactersWrapWhole(t *testing.T) {
	rows, row, column := (&screen{prompt: "> "}).layout([]rune("a汉字汉字\nb"), 4, 10)
	if want := []string{"> a汉字汉", "  字", "  b"}; !slices.Equal(rows, want) || row != 1 || column != 2 {
		t.Errorf("got %q with the cursor at %d,%d", rows, row, column)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("汉\x1b[D\u0301\x17\x1b[200~x\x1b[201~\x19\x1b[A/\t\r")
	f.Fuzz(func(t *testing.T, keys string) {
		if got, _ := editor(keys, io.Discard).Read("> "); strings.ContainsAny(got, "\x1b\r\x00") {
			t.Errorf("the message has a control code: %q", got)
		}
	})
}
