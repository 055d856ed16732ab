package confine

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// The places of the fields in a record of getdents64(2), and the size of a usual record.
const lengthAt, typeAt, nameAt, usualRecord = 16, 18, 19, 32

var recordBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// children can be called once. It allocates for each batch of names where
// [os.File.ReadDir] does twice for each name, which is a sixth of a listing.
func (f folder) children() (children []Child, _ error) {
	buffer := recordBuffers.Get().(*[64 << 10]byte)
	defer recordBuffers.Put(buffer)
	for {
		n, err := unix.Getdents(f.fd, buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		} else if n <= 0 {
			return children, err
		}
		children = slices.Grow(children, n/usualRecord)
		for records, at := string(buffer[:n]), 0; at < n; at += int(binary.NativeEndian.Uint16(buffer[at+lengthAt:])) {
			name := records[at+nameAt:]
			if name = name[:strings.IndexByte(name, 0)]; name != "." && name != ".." {
				children = append(children, Child{name, f.typeOf(name, records[at+typeAt])})
			}
		}
	}
}

// typeOf asks the file system about a name for which its record does not say.
func (f folder) typeOf(name string, recorded byte) fs.FileMode {
	if recorded == unix.DT_UNKNOWN {
		var stat unix.Stat_t
		_ = unix.Fstatat(f.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) // one that has gone is irregular
		recorded = byte(stat.Mode & unix.S_IFMT >> 12)
	}
	switch recorded {
	case unix.DT_REG:
		return 0
	case unix.DT_DIR:
		return fs.ModeDir
	case unix.DT_LNK:
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}
