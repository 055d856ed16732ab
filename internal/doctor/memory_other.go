//go:build !linux

package doctor

import (
	"fmt"
	"os/exec"
	"strings"
)

func processes() (all []process) {
	out, _ := exec.Command("ps", "-A", "-o", "pid=,ppid=,rss=").Output() // Windows has no ps, and gets no figure
	for line := range strings.Lines(string(out)) {
		var p process
		if _, err := fmt.Sscan(line, &p.pid, &p.parent, &p.resident); err == nil {
			p.resident <<= 10
			all = append(all, p)
		}
	}
	return all
}
