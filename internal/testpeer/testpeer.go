// Package testpeer finds the real programs and services that tests run against.
// A test skips when its peer is absent, unless PATCHBAY_TEST_PEERS is
// "required", as it is in CI: then it fails.
package testpeer

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of a program on PATH.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Absent(tb, name+" is not on PATH")
	}
	return path
}

// Env returns a variable that locates a peer, such as a database's address.
func Env(tb testing.TB, name string) string {
	tb.Helper()
	value := os.Getenv(name)
	if value == "" {
		Absent(tb, name+" is not set")
	}
	return value
}

// Required reports whether a missing peer is a failure.
func Required() bool { return os.Getenv("PATCHBAY_TEST_PEERS") == "required" }

// Absent ends a test that lacks its peer.
func Absent(tb testing.TB, reason string) {
	tb.Helper()
	if Required() {
		tb.Fatalf("a required peer is absent: %s", reason)
	}
	tb.Skipf("needs a real peer: %s (.ci/peers installs them)", reason)
}
