// Package glob matches the patterns that a config puts on names and arguments:
// * is any text, slashes included, ? is one character, and {a,b} is either.
package glob

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Set matches text that any of its patterns matches. The zero Set matches nothing.
type Set struct {
	literals []string
	fold     bool
	pattern  func() *regexp.Regexp // nil if all patterns are literals
}

// New returns a set that heeds letter case.
func New(patterns []string) Set { return compile(patterns, false) }

// Folded returns a set that ignores letter case.
func Folded(patterns []string) Set { return compile(patterns, true) }

func compile(patterns []string, fold bool) Set {
	set := Set{fold: fold}
	var choices []string
	for _, pattern := range patterns {
		if strings.ContainsAny(pattern, "*?{") {
			choices = append(choices, translate(pattern))
		}
		set.literals = append(set.literals, pattern)
	}
	if choices != nil {
		flags := "(?s)"
		if fold {
			flags = "(?is)"
		}
		set.pattern = sync.OnceValue(func() *regexp.Regexp {
			return regexp.MustCompile(flags + "^(?:" + strings.Join(choices, "|") + ")$")
		})
	}
	return set
}

func translate(pattern string) string {
	var out strings.Builder
	inChoice := false
	for rest := strings.ToValidUTF8(pattern, "?"); rest != ""; {
		size, piece := 1, regexp.QuoteMeta(rest[:1])
		switch c := rest[0]; {
		case strings.HasPrefix(rest, "**/"):
			size, piece = 3, "(?:.*/)?"
		case rest == "/**":
			size, piece = 3, "(?:/.*)?"
		case c == '*':
			piece = ".*"
		case c == '?':
			piece = "."
		case c == '{' && !inChoice && strings.Contains(rest, "}"):
			piece, inChoice = "(?:", true
		case c == ',' && inChoice:
			piece = "|"
		case c == '}' && inChoice:
			piece, inChoice = ")", false
		}
		out.WriteString(piece)
		rest = rest[size:]
	}
	return out.String()
}

// Match reports whether any pattern matches all of s.
func (set Set) Match(s string) bool {
	same := func(literal string) bool { return literal == s || set.fold && strings.EqualFold(literal, s) }
	return slices.ContainsFunc(set.literals, same) || set.pattern != nil && set.pattern().MatchString(s)
}
