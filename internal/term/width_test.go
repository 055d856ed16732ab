package term_test

import (
	"testing"

	"github.com/patchbay/patchbay/internal/term"
)

func TestFit(t *testing.T) {
	for line, want := range map[string]string{"": "", "abcd": "abcd", "abcde": "abc…", "汉字": "汉字", "汉字表": "汉…", "a汉字": "a汉…"} {
		if got := term.Fit(line, 4); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}
