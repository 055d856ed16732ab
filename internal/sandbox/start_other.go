//go:build !linux

package sandbox

import (
	"os/exec"

	"github.com/patchbay/patchbay/internal/proc"
)

func start(*exec.Cmd, Policy) (*proc.Process, error) {
	return nil, unavailable("a sandbox needs Linux", "Run the server in a container")
}

func supervise(string, []string) int { return 1 }
