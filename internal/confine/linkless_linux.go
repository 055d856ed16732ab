package confine

import "golang.org/x/sys/unix"

// linkless is true only if path exists and has no link in it. It saves a system
// call for each name in the path, which is a third of a small read.
func linkless(path string) bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	return err == nil && unix.Close(fd) == nil
}
