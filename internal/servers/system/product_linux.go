package system

import (
	"cmp"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func (i *info) fillProduct() error {
	i.Platform = cmp.Or(field("/etc/os-release", "PRETTY_NAME", "="), field("/usr/lib/os-release", "PRETTY_NAME", "="), i.System)
	i.Processor = cmp.Or(field("/proc/cpuinfo", "model name", ":"), i.Machine) // ARM kernels give no model name
	var sys unix.Sysinfo_t
	err := unix.Sysinfo(&sys)
	i.MemoryBytes = uint64(sys.Totalram) * uint64(sys.Unit) //nolint:unconvert // Totalram is narrower on 32-bit systems.
	return err
}

// field returns the first value of key in a file of key-value lines, or "".
func field(file, key, separator string) string {
	data, _ := os.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		if name, value, ok := strings.Cut(line, separator); ok && strings.TrimSpace(name) == key {
			return strings.Trim(strings.TrimSpace(value), `"'`)
		}
	}
	return ""
}
