package docs

import (
	"fmt"
	"os"
)

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{fmt.Sprintf("%x %x", info.Size(), info.ModTime().UnixNano()), info.ModTime()}
}
