// Package confine reaches the files inside a set of folders, and no others.
//
// Access takes two steps. [Space.Resolve] follows every link in a name and
// decides whether what it leads to is allowed. The methods of the [Path] that it
// returns then follow no link at all, so one that is swapped in between the two
// steps makes the call fail.
package confine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

const maxPathBytes = 4096

// Options say what a [Space] holds.
type Options struct {
	// Roots are the allowed folders. Relative ones start at the working directory.
	Roots []string
	// Hide adds globs to the credentials that are hidden by default. A glob
	// matches the end of a path, in any letter case; one that starts with ! unhides.
	Hide []string
	// Private are files and folders that nothing makes reachable.
	Private []string
}

// A Space is what a set of roots allows. It is safe for concurrent use.
type Space struct {
	opts   Options // with absolute paths
	cached atomic.Pointer[layout]
}

// A layout is what a Space learns from the disk at its first use.
type layout struct {
	roots []root
	veil  *veil
}

// A root has two spellings if it is reached through a link.
type root struct{ given, real string }

// New returns the space that opts describe. It does not look at the roots.
func New(opts Options) (*Space, error) {
	if len(opts.Roots) == 0 || slices.Contains(opts.Roots, "") {
		return nil, errors.New(`roots does not name a folder. Set it as in roots = ["~/projects"]`)
	}
	for _, pattern := range opts.Hide {
		if _, err := NewGlob(filepath.ToSlash(pattern)); err != nil {
			return nil, fmt.Errorf("hide: %w", err)
		}
	}
	var errRoots, errPrivate error
	opts.Roots, errRoots = absolute(opts.Roots)
	opts.Private, errPrivate = absolute(opts.Private)
	if err := errors.Join(errRoots, errPrivate); err != nil {
		return nil, fmt.Errorf("the working directory is unknown: %w. Use absolute paths", err)
	}
	return &Space{opts: opts}, nil
}

func absolute(paths []string) ([]string, error) {
	var all []string
	for _, path := range paths {
		if path == "" {
			continue
		}
		abs, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		all = append(all, abs)
	}
	return all, nil
}

// Roots returns the allowed folders as absolute paths.
func (s *Space) Roots() []string { return s.opts.Roots }

// layout fixes where the roots lead, so that changing a link later cannot move one.
func (s *Space) layout() *layout {
	if l := s.cached.Load(); l != nil {
		return l
	}
	l := new(layout)
	for _, given := range s.opts.Roots {
		l.roots = append(l.roots, root{given, follow(given)})
	}
	l.veil = newVeil(s.opts, l.roots)
	s.cached.CompareAndSwap(nil, l)
	return s.cached.Load()
}

// A Path is an allowed place, at which there may or may not be a file.
type Path struct {
	// Abs is the absolute path, with links followed.
	Abs string

	given string // absolute, as it was asked for
	top   string // the outermost root that holds Abs
	space *Space
}

// Resolve returns the place that name leads to, or says why it is not allowed.
// A relative name starts at the first root.
func (s *Space) Resolve(name string) (Path, error) { return s.resolve(name, follow) }

// ResolveLink is [Space.Resolve], except that a name which ends in a link means the link itself.
func (s *Space) ResolveLink(name string) (Path, error) { return s.resolve(name, followFolder) }

func (s *Space) resolve(name string, follow func(string) string) (Path, error) {
	if len(name) > maxPathBytes || strings.ContainsRune(name, 0) {
		return Path{}, fmt.Errorf("That is not a path: a path has at most %d bytes and no NUL.", maxPathBytes)
	}
	l := s.layout()
	p := Path{given: s.absolute(name), space: s}
	p.Abs = follow(p.given)
	for _, r := range l.roots {
		if _, ok := within(r.real, p.Abs); ok && (p.top == "" || len(r.real) < len(p.top)) {
			p.top = r.real
		}
	}
	if p.top == "" {
		return Path{}, fmt.Errorf("%s is outside the allowed folders (%s). Use a path inside them, or add the folder to `roots`.",
			name, strings.Join(s.opts.Roots, ", "))
	}
	for _, path := range slices.Compact([]string{p.given, p.Abs}) {
		if why := l.veil.covers(path); why != nil {
			return Path{}, why.refusal(cmp.Or(name, p.given))
		}
	}
	return p, nil
}

func (s *Space) absolute(name string) string {
	if name == "~" || strings.HasPrefix(filepath.ToSlash(name), "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, name[1:])
		}
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.opts.Roots[0], name)
}

// String returns the shortest name that resolves to p: relative inside the
// first root, and absolute elsewhere.
func (p Path) String() string {
	if rel, ok := within(p.space.layout().roots[0].real, p.Abs); ok && !strings.HasPrefix(rel, "~") {
		return filepath.ToSlash(rel)
	}
	return p.Abs
}

// Spellings returns the names of p that go through no link inside a root:
// absolute, and relative to each root that holds it.
func (p Path) Spellings() []string {
	names := []string{filepath.ToSlash(p.Abs)}
	for _, r := range p.space.layout().roots {
		if rel, ok := within(r.real, p.Abs); ok {
			names = append(names, filepath.ToSlash(rel))
			if r.given != r.real {
				names = append(names, filepath.ToSlash(filepath.Join(r.given, rel)))
			}
		}
	}
	return names
}

// within returns path relative to dir, if it is dir or lies below it. Both are clean and absolute.
func within(dir, path string) (string, bool) {
	if path == dir {
		return ".", true
	}
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	if !ok || !strings.HasPrefix(rest, separator) {
		return "", false
	}
	// On Windows, IsLocal also refuses device names and alternate data streams.
	return rest[1:], filepath.IsLocal(rest[1:])
}

const separator = string(filepath.Separator)
