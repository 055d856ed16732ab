//go:build unix

package proc

import (
	"os"
	"path/filepath"
	"syscall"
)

// janitorScript outwaits the watchdog, so that no child is still writing.
const janitorScript = `trap '' HUP INT TERM
read -r line
sleep 1
rm -rf -- "$1"`

// hold locks dir, and starts a shell that removes it if this process dies.
func hold(dir string) (release func(), err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	// Where a folder cannot be locked, no other process can lock it to call it abandoned.
	locked, _ := lock(dir)
	janitor, input, err := startShell(janitorScript, "patchbay-janitor", dir)
	if err != nil {
		_ = locked.Close()
		return nil, err
	}
	return func() {
		_ = janitor.Process.Kill()
		_, _, _ = input.Close(), janitor.Wait(), locked.Close()
	}, nil
}

func abandoned(dir string) bool {
	locked, err := lock(dir)
	_ = locked.Close()
	return err == nil
}

func lock(dir string) (*os.File, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	return file, syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}
