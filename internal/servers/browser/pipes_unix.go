//go:build unix

package browser

import (
	"os"
	"os/exec"
)

// passPipes gives the browser its ends of the control pipes, as descriptors 3 and 4.
func passPipes(cmd *exec.Cmd, commands, replies *os.File) {
	cmd.ExtraFiles = []*os.File{commands, replies}
}
