package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/patchbay/patchbay/internal/text"
)

// ErrFolder is wrapped by the error for opening a folder as a file.
var ErrFolder = errors.New("is a folder")

var (
	errLink      = errors.New("is a link that leads in a circle, or that changed during the call")
	errSpecial   = errors.New("is a pipe, socket or device, not a regular file")
	errNotFolder = errors.New("is not a folder, or lies under something that is not one")
)

// Open is [Space.Resolve] and [Path.Open], in one step if name has no link in it.
func (s *Space) Open(name string) (Path, *os.File, fs.FileInfo, error) {
	if p, err := s.resolve(name, func(path string) string { return path }); err == nil {
		if file, info, err := regular(openLinkless(p.Abs)); err == nil {
			return p, file, info, nil
		}
	}
	p, err := s.Resolve(name)
	if err != nil {
		return p, nil, nil, err
	}
	file, info, err := p.Open()
	return p, file, info, err
}

// Open opens a regular file for reading.
func (p Path) Open() (*os.File, fs.FileInfo, error) {
	dir, name, err := p.parent(false)
	if err != nil {
		return nil, nil, p.explain(err)
	}
	defer dir.close()
	file, info, err := regular(dir.open(name))
	return file, info, p.explain(err)
}

// Lstat describes what is at p now. It is for choosing what to do, and guards nothing.
func (p Path) Lstat() (fs.FileInfo, error) {
	info, err := os.Lstat(p.Abs)
	return info, p.explain(err)
}

// regular takes the result of opening a file, and closes one that is not regular.
func regular(file *os.File, err error) (*os.File, fs.FileInfo, error) {
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = ErrFolder
	case !info.Mode().IsRegular():
		err = errSpecial
	default:
		return file, info, nil
	}
	_ = file.Close()
	return nil, nil, err
}

// parent opens the folder that holds p, making it if asked to, and returns p's
// name in it. A root is "." in itself.
func (p Path) parent(create bool) (folder, string, error) {
	rel, _ := within(p.top, p.Abs)
	top, err := openFolder(p.top)
	if err != nil || !strings.Contains(rel, separator) {
		return top, rel, err
	}
	defer top.close()
	dir, err := descend(top, filepath.Dir(rel), create)
	return dir, filepath.Base(rel), err
}

// descend opens the folder at the relative path rel, one name at a time.
func descend(from folder, rel string, create bool) (folder, error) {
	name, rest, deeper := strings.Cut(rel, separator)
	if create {
		if err := from.mkdir(name); err != nil && !errors.Is(err, fs.ErrExist) {
			return folder{}, err
		}
	}
	dir, err := from.sub(name)
	if err != nil || !deeper {
		return dir, err
	}
	defer dir.close()
	return descend(dir, rest, create)
}

// explain turns a failure at p into a sentence that wraps it.
func (p Path) explain(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return missingError{p}
	case errors.Is(err, syscall.ENOTDIR):
		return p.explain(errNotFolder)
	case errors.Is(err, syscall.ENXIO):
		return p.explain(errSpecial)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s: %w to the account that runs Patchbay. Ask the user to change its permissions.", p, err)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%s was not written: %w. Ask the user to make room on its disk.", p, err)
	case errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%s is on a %w. Write somewhere else.", p, err)
	case errors.Is(err, ErrFolder):
		return fmt.Errorf("%s %w, not a file. List it to see what it holds.", p, err)
	case errors.Is(err, errLink), errors.Is(err, errSpecial), errors.Is(err, errNotFolder):
		return fmt.Errorf("%s %w. Check the path.", p, err)
	}
	return fmt.Errorf("%s: %w.", p, err)
}

// A missingError looks for near names only when it is shown.
type missingError struct{ Path }

func (missingError) Unwrap() error { return fs.ErrNotExist }

func (e missingError) Error() string {
	if !exists(e.top) {
		return fmt.Sprintf("The allowed folder %s does not exist. Create it, or correct `roots`.", e.top)
	}
	dir := e.Path
	dir.Abs = filepath.Dir(e.Abs)
	var names []string
	if e.Abs != e.top {
		entries, _ := dir.List() // without them there is only no suggestion
		for _, d := range entries {
			names = append(names, d.Name)
		}
	}
	if hint := text.Suggest(filepath.Base(e.Abs), names); hint != "" {
		return fmt.Sprintf("%s does not exist.%s", e.Path, hint)
	}
	return fmt.Sprintf("%s does not exist. Relative paths start at %s; list or find shows what is there.", e.Path, e.space.opts.Roots[0])
}
