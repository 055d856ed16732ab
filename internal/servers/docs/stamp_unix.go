//go:build unix

package docs

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// stampOf includes the time of the inode's last change, which moves even when a
// program puts the modification time back, and when permissions change.
func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return stamp{}
	}
	return stamp{fmt.Sprintf("%x %x %x", info.Size, info.Mtim.Nano(), info.Ctim.Nano()), time.Unix(info.Ctim.Unix())}
}
