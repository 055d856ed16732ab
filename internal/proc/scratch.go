package proc

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// holdWithin is the time that a process has between making a folder and holding it.
const holdWithin = time.Minute

// A Scratch is a private temporary folder for a child. If this process dies
// without removing it, it goes a moment later on Unix. Failing that, as on
// Windows or after a power cut, the next [NewScratch] with its prefix removes it.
type Scratch struct {
	Dir     string
	release func()
}

// NewScratch makes a folder whose name begins with prefix, which nothing else may use.
func NewScratch(prefix string) (*Scratch, error) {
	sweep(prefix)
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return nil, err
	}
	release, err := hold(dir)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	return &Scratch{dir, sync.OnceFunc(release)}, nil
}

// Remove deletes the folder. It may be called again.
func (s *Scratch) Remove() {
	s.release()
	_ = os.RemoveAll(s.Dir)
}

func sweep(prefix string) {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		dir := filepath.Join(os.TempDir(), entry.Name())
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > holdWithin && abandoned(dir) {
			_ = os.RemoveAll(dir)
		}
	}
}
