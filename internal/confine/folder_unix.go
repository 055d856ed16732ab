//go:build unix

package confine

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// readFlags do not wait, as opening a FIFO otherwise would.
const readFlags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY

// A folder is an open directory whose methods take one name and follow no link.
// [os.Root] will not do here: it follows a link to a hidden file in the same
// root, and it stats every entry that it lists.
type folder struct{ fd int }

func openFolder(path string) (folder, error) { return folder{unix.AT_FDCWD}.sub(path) }

func (f folder) close() { _ = unix.Close(f.fd) }

func (f folder) openat(name string, flags int, perm fs.FileMode) (int, error) {
	for {
		fd, err := unix.Openat(f.fd, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(perm))
		if errors.Is(err, unix.ELOOP) {
			return fd, errLink
		}
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func (f folder) file(name string, flags int, perm fs.FileMode) (*os.File, error) {
	fd, err := f.openat(name, flags, perm)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (f folder) sub(name string) (folder, error) {
	fd, err := f.openat(name, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	return folder{fd}, err
}

func (f folder) open(name string) (*os.File, error) { return f.file(name, readFlags, 0) }

func (f folder) create(name string, perm fs.FileMode) (*os.File, error) {
	return f.file(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, perm)
}

func (f folder) mkdir(name string) error { return unix.Mkdirat(f.fd, name, 0o777) }

func (f folder) link(name string, to folder, toName string) error {
	return unix.Linkat(f.fd, name, to.fd, toName, 0)
}

func (f folder) rename(name string, to folder, toName string) error {
	return unix.Renameat(f.fd, name, to.fd, toName)
}

// remove removes a file, a link or an empty folder.
func (f folder) remove(name string) error {
	if err := unix.Unlinkat(f.fd, name, unix.AT_REMOVEDIR); !errors.Is(err, unix.ENOTDIR) {
		return err
	}
	return unix.Unlinkat(f.fd, name, 0)
}

// keepOwner gives file the owner and group of old, as far as this user may.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
