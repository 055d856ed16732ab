package text_test

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/text"
)

func TestCutsFallBetweenCharacters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, n := rapid.StringOf(rapid.RuneFrom([]rune("aé汉😀"))).Draw(t, "s"), rapid.IntRange(-1, 20).Draw(t, "n")
		runes := []rune(s)
		if got, want := text.Head(s, n), string(runes[:max(0, min(n, len(runes)))]); got != want {
			t.Fatalf("Head = %q, want %q", got, want)
		}
		got := text.HeadBytes(s, n)
		rest, isPrefix := strings.CutPrefix(s, got)
		_, next := utf8.DecodeRuneInString(rest)
		if !isPrefix || !utf8.ValidString(got) || len(got) > max(n, 0) || rest != "" && len(got)+next <= n {
			t.Fatalf("HeadBytes = %q", got)
		}
	})
}

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"\xef\xbb\xbfa汉": "a汉", "\xff\xfea\x00\x49\x6c": "a汉", "\xfe\xff\x00a\x6c\x49": "a汉", "a\xff": "a\xff", "": "",
	} {
		if got, err := text.Decode([]byte(saved)); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestWording(t *testing.T) {
	known := []string{"files_read", "files_list", "sql_query", "enabled"}
	for _, tc := range [][2]string{
		{text.Clip("汉字汉", 2), "汉字…"},
		{text.Clip("汉字", 2), "汉字"},
		{text.OneLine(" a\r\n\tb "), "a b"},
		{text.List([]string{"a", "b", "c"}, "or"), "a, b or c"},
		{text.List(nil, "or"), ""},
		{text.Count(1, "tool") + text.Count(0, "tool"), "1 tool0 tools"},
		{text.Size(1023), "1023 B"},
		{text.Size(1536 << 10), "1.5 MiB"},
		{text.Size(1<<20 - 1), "1 MiB"},
		{text.Size(math.MaxInt64), "8 EiB"},
		{text.Suggest("filesRaed", known), " Did you mean files_read?"},
		{text.Suggest("query", known), " Did you mean sql_query?"},
		{text.Suggest("weather", known), ""},
		{text.Suggest("", known), ""},
		{text.Misspelt("enbaled", known), "enabled"},
		{text.Misspelt("disabled", known), ""},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %q, want %q", tc[0], tc[1])
		}
	}
}
