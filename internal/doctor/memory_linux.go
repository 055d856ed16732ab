package doctor

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func processes() (all []process) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		data, _ := os.ReadFile(folder + "/stat") // the process may have ended
		// The fields follow the program's name, which is in brackets and may hold anything.
		if fields := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:])); len(fields) > 21 {
			pid, _ := strconv.Atoi(filepath.Base(folder))
			parent, _ := strconv.Atoi(fields[1])
			pages, _ := strconv.ParseInt(fields[21], 10, 64)
			all = append(all, process{pid, parent, pages * int64(os.Getpagesize())})
		}
	}
	return all
}
