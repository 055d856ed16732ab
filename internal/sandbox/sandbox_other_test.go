//go:build !linux

package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"testing"
)

func TestRefusedOffLinux(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-test.list=none")
	if _, err := Start(cmd, Policy{}); !errors.Is(err, ErrUnavailable) || cmd.Process != nil {
		t.Errorf("Start = %v, with process %v", err, cmd.Process)
	}
}
