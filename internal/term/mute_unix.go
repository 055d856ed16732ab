//go:build linux || darwin

package term

import (
	"os"

	"golang.org/x/sys/unix"
)

// Mute stops a terminal from showing what is typed ahead, which would displace
// text that is being redrawn. The keys are kept for the next read.
func Mute(in *os.File) (restore func()) {
	fd := int(in.Fd())
	old, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return func() {}
	}
	muted := *old
	muted.Lflag &^= unix.ECHO
	// A terminal that refuses is gone.
	_ = unix.IoctlSetTermios(fd, setTermios, &muted)
	return func() { _ = unix.IoctlSetTermios(fd, setTermios, old) }
}
