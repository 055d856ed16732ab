package system

import (
	"fmt"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const firstWindows11Build = 22000

func (i *info) fill() (err error) {
	const current = `SOFTWARE\Microsoft\Windows NT\CurrentVersion`
	v := windows.RtlGetVersion()
	i.System, i.Release = "Windows", setting(current, "DisplayVersion")
	i.Version = fmt.Sprintf("%d.%d.%d", v.MajorVersion, v.MinorVersion, v.BuildNumber)
	i.Platform = setting(current, "ProductName")
	if v.BuildNumber >= firstWindows11Build { // its registry still says Windows 10
		i.Platform = strings.Replace(i.Platform, "Windows 10", "Windows 11", 1)
	}
	i.Machine = setting(`SYSTEM\CurrentControlSet\Control\Session Manager\Environment`, "PROCESSOR_ARCHITECTURE")
	i.Processor = setting(`HARDWARE\DESCRIPTION\System\CentralProcessor\0`, "ProcessorNameString")
	if i.Node, err = os.Hostname(); err != nil {
		return err
	}
	i.MemoryBytes, err = memory()
	return err
}

// setting returns a string from the machine's registry, or "".
func setting(path, name string) string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	value, _, _ := key.GetStringValue(name)
	return strings.TrimSpace(value)
}

func memory() (uint64, error) {
	var status struct { // MEMORYSTATUSEX
		length, _ uint32
		total     uint64
		_         [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	ok, _, err := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status)))
	if ok == 0 {
		return 0, err
	}
	return status.total, nil
}
