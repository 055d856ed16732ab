package glob

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"a*", "a/b\nc", true}, {"a*", "Ab", false}, {"a?c", "a汉c", true}, {"a.c", "abc", false},
		{"{get,list}_*", "list_x", true}, {"/a/**", "/a", true}, {"/a/**", "/ab", false}, {"**/.env", ".env", true},
	} {
		if got := New([]string{c.pattern}).Match(c.text); got != c.want {
			t.Errorf("%q on %q: got %t", c.pattern, c.text, got)
		}
	}
}

// Any pattern can be used, and matches at least its own text.
func FuzzPattern(f *testing.F) {
	f.Add("{a,{b}[(\\汉*")
	f.Fuzz(func(t *testing.T, pattern string) {
		if set := Folded([]string{pattern}); !set.Match(pattern) || set.Match("other") != set.Match("OTHER") {
			t.Fatalf("%q", pattern)
		}
	})
}
