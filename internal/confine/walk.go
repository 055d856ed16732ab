package confine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// batchSize is how many entries of one folder a goroutine takes at a time.
const batchSize = 1024

// WalkOptions say how far a walk goes.
type WalkOptions struct {
	// Depth is how many levels to visit, or 0 for all.
	Depth int
	// Ignored also visits what Git ignores, and .git itself, but not its contents.
	Ignored bool
	// Unreadable, if not nil, is told of each folder below the first that cannot be listed.
	Unreadable func(error)

	unveiled bool // also visit what is hidden
}

// An Entry is one thing that a walk found.
type Entry struct {
	Path
	// Rel is the path from the folder being walked, with slashes.
	Rel string
	// Type is the type bits of the entry's mode.
	Type fs.FileMode

	in   folder
	name string
}

// Open opens a regular file, or one that a link leads to if that is allowed. It
// is quicker than e.Path.Open, but works only until the visit returns.
func (e *Entry) Open() (*os.File, fs.FileInfo, error) {
	if e.Type&fs.ModeSymlink != 0 {
		target, err := e.space.Resolve(e.Abs)
		if err != nil {
			return nil, nil, err
		}
		return target.Open()
	}
	if !e.Type.IsRegular() && !e.Type.IsDir() {
		return nil, nil, e.explain(errSpecial)
	}
	file, info, err := regular(e.in.open(e.name))
	return file, info, e.explain(err)
}

// Target returns where a link leads if that is allowed, and otherwise the entry's own path.
func (e *Entry) Target() Path {
	if target, err := e.space.Resolve(e.Abs); err == nil {
		return target
	}
	return e.Path
}

// Walk calls visit for all that lies below the folder p and is neither hidden
// nor ignored by Git. It reports links, and does not go through them.
//
// The calls come from several goroutines, in no order, and must not keep the
// Entry. Returning [fs.SkipDir] skips a folder; any other error ends the walk.
func (p Path) Walk(ctx context.Context, opts WalkOptions, visit func(*Entry) error) error {
	parent, name, err := p.parent(false)
	if err != nil {
		return p.explain(err)
	}
	defer parent.close()
	w := &walker{WalkOptions: opts, veil: p.space.layout().veil, visit: visit}
	w.group, ctx = errgroup.WithContext(ctx)
	w.group.SetLimit(2 * runtime.GOMAXPROCS(0))
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var ig *ignores
	if !opts.Ignored {
		ig = p.inherited()
	}
	first, err := w.list(&Entry{Path: p, in: parent, name: name}, ig, 1)
	if err == nil {
		err = w.visitAll(ctx, first, first.entries)
	}
	if err != nil {
		stop()
	}
	if other := w.group.Wait(); err == nil || errors.Is(err, context.Canceled) && other != nil {
		return other
	}
	return err
}

type walker struct {
	WalkOptions
	veil  *veil
	visit func(*Entry) error
	group *errgroup.Group
}

// A listing is an open folder, which the last of its users closes.
type listing struct {
	Path
	folder  folder
	prefix  string // of its entries' Rel
	entries []Child
	ignores *ignores
	depth   int
	users   atomic.Int32
}

func (w *walker) list(e *Entry, ig *ignores, depth int) (*listing, error) {
	f, err := e.in.sub(e.name)
	if err != nil {
		return nil, e.explain(err)
	}
	l := &listing{Path: e.Path, folder: f, depth: depth}
	if l.entries, err = f.children(); err != nil {
		f.close()
		return nil, e.explain(err)
	}
	if e.Rel != "" {
		l.prefix = e.Rel + "/"
	}
	if !w.Ignored {
		l.ignores = ig.enter(f, e.Abs, func(name string) bool {
			return slices.ContainsFunc(l.entries, func(d Child) bool { return d.Name == name })
		})
	}
	l.users.Store(1)
	return l, nil
}

// share hands entries to another goroutine if one is free, and otherwise visits them itself.
func (w *walker) share(ctx context.Context, l *listing, entries []Child) error {
	work := func() error { return w.visitAll(ctx, l, entries) }
	if w.group.TryGo(work) {
		return nil
	}
	return work()
}

// visitAll visits some of l's entries, and gives up one use of l.
func (w *walker) visitAll(ctx context.Context, l *listing, entries []Child) error {
	defer func() {
		if l.users.Add(-1) == 0 {
			l.folder.close()
		}
	}()
	for ; len(entries) > batchSize; entries = entries[batchSize:] {
		l.users.Add(1)
		if err := w.share(ctx, l, entries[:batchSize]); err != nil {
			return err
		}
	}
	e := &Entry{Path: l.Path, in: l.folder}
	for _, d := range entries {
		e.name, e.Type = d.Name, d.Type
		e.Abs, e.Rel = join(l.Abs, e.name), l.prefix+e.name
		e.given = e.Abs
		if err := w.visitOne(ctx, l, e); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visitOne(ctx context.Context, l *listing, e *Entry) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	isGit := e.name == gitFolder
	if !w.unveiled && w.veil.hides(l.Abs, e.name) != nil || !w.Ignored && (isGit || l.ignores.ignored(e.Abs, e.name, e.Type.IsDir())) {
		return nil
	}
	err := w.visit(e)
	if errors.Is(err, fs.SkipDir) {
		return nil
	}
	if err != nil || !e.Type.IsDir() || l.depth == w.Depth || isGit && !w.unveiled {
		return err
	}
	sub, err := w.list(e, l.ignores, l.depth+1)
	if err != nil {
		if w.Unreadable != nil {
			w.Unreadable(err)
		}
		return nil
	}
	return w.share(ctx, sub, sub.entries)
}
