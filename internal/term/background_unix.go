//go:build unix

package term

import (
	"os/signal"
	"syscall"
)

// RunOnInBackground makes a read of the terminal fail while this process is a
// background job, where it would otherwise be stopped.
func RunOnInBackground() { signal.Ignore(syscall.SIGTTIN) }
