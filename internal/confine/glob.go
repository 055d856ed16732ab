package confine

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	globSyntax   = `*?[]{}\`
	maxGlobBytes = 1000
)

// A Glob is a pattern of *, **, ?, [a-z] and {a,b}. One with a slash matches a
// whole path, and one without matches the last name in a path.
type Glob struct {
	pattern string
	onPath  bool
	// A walk tries every glob on every name, so these literals rule most names out first.
	prefix, infix, suffix string
}

// NewGlob checks and prepares a pattern.
func NewGlob(pattern string) (Glob, error) {
	if len(pattern) > maxGlobBytes {
		return Glob{}, fmt.Errorf("a glob has at most %d bytes. Use a shorter one", maxGlobBytes)
	}
	if !doublestar.ValidatePattern(pattern) {
		return Glob{}, fmt.Errorf(`%q is not a glob: a [ or { is not closed. Close it, or put \ before it`, pattern)
	}
	return compile(pattern), nil
}

func compile(pattern string) Glob {
	g := Glob{pattern: pattern, onPath: strings.Contains(pattern, "/")}
	last := pattern[strings.LastIndexByte(pattern, '/')+1:]
	first := strings.IndexAny(last, globSyntax)
	switch {
	case last == "**" || g.onPath && strings.ContainsAny(pattern, "[{"): // the last name is not known
	case first < 0:
		g.prefix, g.suffix = last, last
	default:
		g.prefix, g.suffix = last[:first], last[strings.LastIndexAny(last, globSyntax)+1:]
		if inner := strings.Trim(last, "*"); first == 0 && !strings.ContainsAny(inner, globSyntax) {
			g.infix = inner
		}
	}
	return g
}

// Match reports whether g matches a path that is written with slashes.
func (g *Glob) Match(path string) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	return g.admits(name) && g.matches(path, name)
}

// admits is false for most names that g does not match.
func (g *Glob) admits(name string) bool {
	return strings.HasSuffix(name, g.suffix) && strings.HasPrefix(name, g.prefix) && strings.Contains(name, g.infix)
}

func (g *Glob) matches(path, name string) bool {
	if !g.onPath {
		path = name
	}
	return doublestar.MatchUnvalidated(g.pattern, path)
}
