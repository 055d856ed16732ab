package doctor

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func processes() (all []process) {
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		data, _ := os.ReadFile(file) // the process may have ended
		// The fields follow the program's name, which is in brackets and may hold anything.
		if fields := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:])); len(fields) > 21 {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			parent, _ := strconv.Atoi(fields[1])
			pages, _ := strconv.ParseInt(fields[21], 10, 64)
			all = append(all, process{pid, parent, pages * int64(os.Getpagesize())})
		}
	}
	return all
}
