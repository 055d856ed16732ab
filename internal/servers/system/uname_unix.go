//go:build unix

package system

import "golang.org/x/sys/unix"

func (i *info) fill() error {
	var u unix.Utsname
	if err := unix.Uname(&u); err != nil {
		return err
	}
	i.System, i.Node = unix.ByteSliceToString(u.Sysname[:]), unix.ByteSliceToString(u.Nodename[:])
	i.Release, i.Version = unix.ByteSliceToString(u.Release[:]), unix.ByteSliceToString(u.Version[:])
	i.Machine = unix.ByteSliceToString(u.Machine[:])
	return i.fillProduct()
}
