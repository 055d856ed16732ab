//go:build !unix

package term

// RunOnInBackground does nothing where there is no job control.
func RunOnInBackground() {}
