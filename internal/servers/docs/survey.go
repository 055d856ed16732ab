package docs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/confine"
	"github.com/patchbay/patchbay/internal/servers/docs/passage"
)

// A survey is what the roots hold now.
type survey struct {
	mu     sync.Mutex
	files  map[string]file // by name
	unread []string
}

// A file is a document on disk.
type file struct {
	name  string // as results show it, and as the space resolves it
	title string // its path in its root, whose words are searched too
	stamp stamp
}

// A stamp tells versions of a file apart without reading them.
type stamp struct {
	id      string // empty if the file cannot be examined
	changed time.Time
}

// clockStep is the coarsest step in which a file system (FAT) keeps time.
const clockStep = 2 * time.Second

// settled reports whether any later edit is sure to change the stamp.
func (s stamp) settled() bool { return s.id != "" && time.Since(s.changed).Abs() > clockStep }

// survey lists the documents. It fails only if no root can be listed.
func (d *server) survey(ctx context.Context) (*survey, error) {
	s := &survey{files: map[string]file{}}
	var failures []error
	for _, name := range d.space.Roots() {
		root, err := d.space.Resolve(name)
		if err == nil {
			err = root.Walk(ctx, confine.WalkOptions{Ignored: true, Unreadable: s.fail}, func(e *confine.Entry) error { return s.visit(d.space, e) })
		}
		if err != nil {
			failures = append(failures, err)
			s.fail(err)
		}
	}
	if len(failures) == len(d.space.Roots()) {
		return nil, errors.Join(failures...)
	}
	return s, ctx.Err()
}

func (s *survey) visit(space *confine.Space, e *confine.Entry) error {
	base := path.Base(e.Rel)
	forPrograms := strings.HasPrefix(base, ".") || base == "node_modules"
	switch {
	case e.Type.IsDir():
		if forPrograms {
			return fs.SkipDir
		}
	case e.Type&fs.ModeSymlink != 0:
		target, err := space.Resolve(e.Abs)
		switch {
		case err != nil:
			if passage.IsDocument(base) || !forPrograms && isFolder(e.Abs) {
				s.fail(err)
			}
		case !passage.IsDocument(base):
		case passage.IsDocument(target.Abs):
			s.add(target, e.Rel) // under its own name, so that it is indexed once
		default:
			s.add(e.Path, e.Rel)
		}
	case passage.IsDocument(base):
		s.add(e.Path, e.Rel)
	}
	return nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func (s *survey) add(p confine.Path, rel string) {
	f := file{p.String(), strings.TrimSuffix(rel, path.Ext(rel)), stampOf(p.Abs)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[f.name] = f
}

func (s *survey) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread = append(s.unread, err.Error())
}
