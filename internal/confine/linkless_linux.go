package confine

import (
	"os"

	"golang.org/x/sys/unix"
)

// These succeed only if path exists and has no link in it. They save a system
// call for each name in the path, which is a third of a small read.

func linkless(path string) bool {
	fd, err := openat2(path, unix.O_PATH)
	return err == nil && unix.Close(fd) == nil
}

func openLinkless(path string) (*os.File, error) {
	fd, err := openat2(path, readFlags)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

func openat2(path string, flags uint64) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: flags | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}
