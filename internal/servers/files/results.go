package files

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/confine"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

// results gathers what a parallel walk finds. It keeps the first limit items in
// the order of their paths, so that neither the answer nor the memory used
// depends on how the walk went.
type results struct {
	limit int

	mu      sync.Mutex
	items   []item
	cutoff  string // if not empty, the first path that did not fit
	skipped int
	reason  error // for the first in order of what was skipped
}

// An item is one entry or match, and the lines that show it.
type item struct {
	path string
	line int
	text string
}

// walk visits what lies below dir and could still be among the first items.
func (r *results) walk(ctx context.Context, dir confine.Path, opts confine.WalkOptions, visit func(*confine.Entry)) error {
	opts.Unreadable = r.skip
	return dir.Walk(ctx, opts, func(e *confine.Entry) error {
		if withheld(ctx, e.Path) || e.Type&fs.ModeSymlink != 0 && tool.Withheld(ctx) != nil && withheld(ctx, e.Target()) {
			return fs.SkipDir
		}
		if r.tooLate(e.Rel) {
			return fs.SkipDir
		}
		visit(e)
		return nil
	})
}

func (r *results) add(items ...item) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.items = append(r.items, items...); len(r.items) > 2*r.limit {
		r.trim()
	}
}

func (r *results) trim() {
	slices.SortFunc(r.items, func(a, b item) int {
		if order := strings.Compare(a.path, b.path); order != 0 {
			return order
		}
		return a.line - b.line
	})
	if len(r.items) > r.limit {
		if path := r.items[r.limit].path; r.cutoff == "" || path < r.cutoff {
			r.cutoff = path
		}
		r.items = r.items[:r.limit]
	}
}

// tooLate reports whether nothing at or below path can be among the first items.
func (r *results) tooLate(path string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cutoff != "" && path > r.cutoff
}

// skip records something that could not be read.
func (r *results) skip(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.skipped++; r.reason == nil || err.Error() < r.reason.Error() {
		r.reason = err
	}
}

// render returns the items, or none if there are none, and says what is left
// out. narrow tells how to ask for less.
func (r *results) render(none, narrow string) string {
	r.trim()
	var b strings.Builder
	size := 0
	for _, it := range r.items {
		size += len(it.text) + 1
	}
	b.Grow(size)
	for _, it := range r.items {
		b.WriteString(it.text)
		b.WriteByte('\n')
	}
	return r.conclude(&b, none, narrow)
}

// conclude ends the lines in b as [results.render] does.
func (r *results) conclude(b *strings.Builder, none, narrow string) string {
	if b.Len() == 0 {
		b.WriteString(none + "\n")
	}
	if r.cutoff != "" {
		fmt.Fprintf(b, "[These are the first %d, and there are more. %s]\n", r.limit, narrow)
	}
	if r.skipped > 0 {
		fmt.Fprintf(b, "[%s could not be read. The first: %v]\n", text.Count(r.skipped, "path"), r.reason)
	}
	return b.String()
}

// shown quotes a path that would otherwise pass for several lines, or be garbled.
func shown(path string) string {
	for _, c := range path {
		if (c < ' ' || c > '~') && (unicode.IsControl(c) || c == utf8.RuneError) {
			return strconv.Quote(path)
		}
	}
	return path
}
