package confine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Create makes a file, and any folders above it. If something is already there,
// the error wraps [fs.ErrExist].
func (p Path) Create(data []byte) error {
	return p.change(true, func(dir folder, name string) error {
		return writeBeside(dir, data, nil, func(temp string) error { return renameNew(dir, temp, dir, name) })
	})
}

// Replace gives new content to the file that old describes, unless it has changed
// since. The file keeps its mode, and a crash leaves either version whole.
func (p Path) Replace(data []byte, old fs.FileInfo) error {
	if old.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is marked read-only. Ask the user to make it writable.", p)
	}
	return p.change(false, func(dir folder, name string) error {
		return writeBeside(dir, data, old, func(temp string) error {
			file, now, err := regular(dir.open(name))
			if err != nil {
				return err
			}
			_ = file.Close()
			if !os.SameFile(old, now) || now.Size() != old.Size() || !now.ModTime().Equal(old.ModTime()) {
				return errors.New("another program changed it during the call, so nothing was written. Read it again")
			}
			return dir.rename(temp, dir, name)
		})
	})
}

// Remove deletes a file, a link or an empty folder.
func (p Path) Remove() error {
	return p.change(false, func(dir folder, name string) error {
		err := dir.remove(name)
		if errors.Is(err, fs.ErrExist) {
			return errors.New("the folder is not empty. Delete what it holds first; hidden files are for the user to delete")
		}
		return err
	})
}

// Move renames p, making any folders above to. Unless replace is set, the error
// wraps [fs.ErrExist] if something is already there.
func (p Path) Move(ctx context.Context, to Path, replace bool) error {
	if err := p.checkMove(ctx, to); err != nil {
		return err
	}
	src, name, err := p.parent(false)
	if err != nil {
		return p.explain(err)
	}
	defer src.close()
	return to.change(true, func(dst folder, toName string) error {
		rename := renameNew
		if replace {
			rename = folder.rename
		}
		err := rename(src, name, dst, toName)
		if errors.Is(err, syscall.EXDEV) {
			return errors.New("it is on another volume, so the move could not be atomic. Write a copy there, then delete the original")
		}
		return err
	})
}

// checkMove refuses a move that would change what is out of reach.
func (p Path) checkMove(ctx context.Context, to Path) error {
	if err := p.checkChange(); err != nil {
		return err
	}
	info, err := p.Lstat()
	if err != nil {
		return err
	}
	if _, inside := within(p.Abs, to.Abs); inside {
		return fmt.Errorf("%s cannot be moved onto or into itself. Choose another place.", p)
	}
	if !info.IsDir() {
		return nil
	}
	veil := p.space.layout().veil
	return p.Walk(ctx, WalkOptions{Ignored: true, unveiled: true}, func(e *Entry) error {
		if veil.hides(filepath.Dir(e.Abs), e.name) == nil {
			return nil
		}
		if veil.covers(filepath.Join(to.Abs, e.Rel)) == nil {
			return fmt.Errorf("%s holds files that are hidden, and would not be at %s. Ask the user to move it.", p, to)
		}
		return fs.SkipDir
	})
}

// checkChange refuses to change a root, Git's own files, or what leads to a private path.
func (p Path) checkChange() error {
	l := p.space.layout()
	for _, path := range []string{p.given, p.Abs} {
		if slices.ContainsFunc(strings.Split(path, separator), func(name string) bool { return foldName(name) == gitFolder }) {
			return fmt.Errorf("%s is inside .git, where a change can run commands or lose history. Use Git itself.", p)
		}
	}
	if slices.ContainsFunc(l.roots, func(r root) bool { return holds(fold(p.Abs), fold(r.real)) }) {
		return fmt.Errorf("%s is or holds one of the allowed folders, so it stays as it is. Name something inside it.", p)
	}
	if slices.ContainsFunc(l.veil.private, func(private string) bool { return holds(fold(p.Abs), private) }) {
		return fmt.Errorf("%s leads to Patchbay's own configuration or state, so it stays as it is. Name something else.", p)
	}
	return nil
}

// change runs op on p's name in its folder.
func (p Path) change(createFolder bool, op func(dir folder, name string) error) error {
	if err := p.checkChange(); err != nil {
		return err
	}
	dir, name, err := p.parent(createFolder)
	if err != nil {
		return p.explain(err)
	}
	defer dir.close()
	return p.explain(op(dir, name))
}

// writeBeside puts data on disk in a temporary file, with the mode and owner of
// like if that is not nil, for commit to rename.
func writeBeside(dir folder, data []byte, like fs.FileInfo, commit func(temp string) error) error {
	temp, perm := ".patchbay-"+rand.Text()+".tmp", fs.FileMode(0o666)
	if like != nil {
		perm = 0o600
	}
	file, err := dir.create(temp, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && like != nil {
		keepOwner(file, like)
		err = file.Chmod(like.Mode().Perm())
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = commit(temp)
	}
	if err != nil {
		_ = dir.remove(temp)
	}
	return err
}

// renameNew renames without replacing. A hard link does that atomically; a
// folder, or a volume without hard links, has to look first.
func renameNew(src folder, name string, dst folder, toName string) error {
	if err := src.link(name, dst, toName); err == nil {
		if err = src.remove(name); err != nil {
			_ = dst.remove(toName)
		}
		return err
	}
	file, err := dst.open(toName)
	if errors.Is(err, fs.ErrNotExist) {
		return src.rename(name, dst, toName)
	}
	if err == nil {
		_ = file.Close()
	}
	return fs.ErrExist
}
