package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// stage is where the new root is put together. Any folder would do: the mount
// is seen only in this namespace, and what it covers has been opened by then.
const stage = "/tmp"

// changeRoot makes the nodes this namespace's whole file system. Landlock alone
// would leave other files' names and modes in reach, and on most kernels their sockets.
func changeRoot(nodes []node) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("the kernel refused to mount (%w)", err)
	}
	nodes = append([]node{{Path: "/", Kind: blank}}, nodes...)
	mounts := make([]*os.File, len(nodes))
	for i, n := range nodes {
		var err error
		if mounts[i], err = n.detached(); err != nil {
			return fmt.Errorf("the kernel refused to mount %s (%w)", n.Path, err)
		}
		defer mounts[i].Close()
	}
	for i, n := range nodes {
		if err := n.place(mounts[i]); err != nil {
			return fmt.Errorf("the kernel refused to mount %s (%w)", n.Path, err)
		}
	}
	// Blanks stayed writable so that the nodes below them could be placed.
	for i, n := range nodes {
		if n.Kind == blank {
			if err := restrictMount(mounts[i], 0, unix.MOUNT_ATTR_RDONLY); err != nil {
				return fmt.Errorf("the kernel refused to make %s read-only (%w)", n.Path, err)
			}
		}
	}
	return pivot()
}

func pivot() error {
	err := os.Chdir(stage)
	if err == nil {
		err = unix.PivotRoot(".", ".")
	}
	if err == nil {
		err = unix.Unmount(".", unix.MNT_DETACH) // the old root, which now lies on top
	}
	if err != nil {
		return fmt.Errorf("the kernel refused to change the root (%w)", err)
	}
	return nil
}

// detached returns n's mount, not yet attached anywhere, or nil if n needs none.
func (n node) detached() (*os.File, error) {
	switch n.Kind {
	case readable:
		return bind(n.Path, unix.MOUNT_ATTR_RDONLY)
	case writable:
		return bind(n.Path, 0)
	case scratch:
		return fresh("tmpfs", 0)
	case processes:
		return fresh("proc", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NOEXEC)
	case blank:
		if info, err := os.Stat(n.Path); err == nil && !info.IsDir() {
			return bind(os.DevNull, 0)
		}
		return fresh("tmpfs", 0)
	default:
		return nil, nil
	}
}

func bind(path string, attrs uint64) (*os.File, error) {
	// The plan has followed every link, so one that is there now was swapped in.
	source, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil, err
	}
	defer unix.Close(source)
	fd, err := unix.OpenTree(source, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(path+"/", "/dev/") {
		attrs |= unix.MOUNT_ATTR_NODEV
	}
	mount := os.NewFile(uintptr(fd), path)
	return mount, restrictMount(mount, unix.AT_RECURSIVE, attrs|unix.MOUNT_ATTR_NOSUID)
}

func fresh(fsType string, attrs int) (*os.File, error) {
	config, err := unix.Fsopen(fsType, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return nil, err
	}
	defer unix.Close(config)
	if err := unix.FsconfigCreate(config); err != nil {
		return nil, err
	}
	fd, err := unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, attrs|unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
	return os.NewFile(uintptr(fd), fsType), err
}

func restrictMount(mount *os.File, flags uint, attrs uint64) error {
	return unix.MountSetattr(int(mount.Fd()), "", flags|unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: attrs})
}

// place puts n in the new root, on top of what is already at its path.
func (n node) place(mount *os.File) error {
	path := filepath.Join(stage, n.Path)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := n.create(path, mount); err != nil {
			return err
		}
	}
	if mount == nil {
		return nil
	}
	return unix.MoveMount(int(mount.Fd()), "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

// create makes n itself, or something to attach its mount to.
func (n node) create(path string, mount *os.File) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if n.Kind == link {
		return os.Symlink(n.Target, path)
	}
	if info, err := mount.Stat(); err == nil && !info.IsDir() {
		return os.WriteFile(path, nil, 0o644)
	}
	return os.Mkdir(path, 0o755)
}
