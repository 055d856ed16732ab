package system

import (
	"errors"

	"golang.org/x/sys/unix"
)

func (i *info) fillProduct() error {
	version, errVersion := unix.Sysctl("kern.osproductversion")
	processor, errProcessor := unix.Sysctl("machdep.cpu.brand_string")
	memory, errMemory := unix.SysctlUint64("hw.memsize")
	i.Platform, i.Processor, i.MemoryBytes = "macOS "+version, processor, memory
	return errors.Join(errVersion, errProcessor, errMemory)
}
