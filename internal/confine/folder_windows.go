package confine

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A folder is a directory below a root, whose methods take one name. [os.Root]
// keeps them inside the root, and open refuses to end at a link within it.
type folder struct {
	root *os.Root
	path string // from the root
}

func openFolder(path string) (folder, error) {
	root, err := os.OpenRoot(path)
	return folder{root, "."}, err
}

func (f folder) close() { _ = f.root.Close() }

func (f folder) at(name string) string { return filepath.Join(f.path, name) }

func (f folder) sub(name string) (folder, error) {
	info, err := f.root.Lstat(f.at(name))
	if err != nil {
		return folder{}, err
	}
	if !info.IsDir() {
		return folder{}, errNotFolder
	}
	root, err := f.root.OpenRoot(".")
	return folder{root, f.at(name)}, err
}

func (f folder) open(name string) (*os.File, error) {
	named, err := f.root.Lstat(f.at(name))
	if err != nil {
		return nil, err
	}
	file, err := f.root.Open(f.at(name))
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(named, opened) {
		_ = file.Close()
		return nil, errLink
	}
	return file, nil
}

func (f folder) create(name string, perm fs.FileMode) (*os.File, error) {
	return f.root.OpenFile(f.at(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

func (f folder) mkdir(name string) error { return f.root.Mkdir(f.at(name), 0o777) }

func (f folder) link(name string, to folder, toName string) error {
	return f.pair(f.root.Link, name, to, toName)
}

func (f folder) rename(name string, to folder, toName string) error {
	return f.pair(f.root.Rename, name, to, toName)
}

// pair applies op to two names, which an [os.Root] can do only if it holds both.
func (f folder) pair(op func(from, to string) error, name string, to folder, toName string) error {
	a, errA := f.root.Stat(".")
	b, errB := to.root.Stat(".")
	if errA != nil || errB != nil || !os.SameFile(a, b) {
		return syscall.EXDEV
	}
	return op(f.at(name), to.at(toName))
}

// remove removes a file, a link or an empty folder.
func (f folder) remove(name string) error { return f.root.Remove(f.at(name)) }

// keepOwner does nothing, because a new file inherits its folder's access rights.
func keepOwner(*os.File, fs.FileInfo) {}
