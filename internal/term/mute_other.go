//go:build !linux && !darwin

package term

import "os"

// Mute does nothing here. A Windows console shows keys only while they are being read.
func Mute(*os.File) (restore func()) { return func() {} }
