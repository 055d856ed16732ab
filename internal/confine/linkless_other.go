//go:build !linux

package confine

// linkless is a shortcut that only Linux has.
func linkless(string) bool { return false }
