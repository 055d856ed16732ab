// Package sandbox starts a child that reaches only the files it is given and,
// unless it is given that too, no network.
//
// On Linux this program starts a copy of itself in new namespaces. The copy
// builds a file system of only the granted paths, gives up its privileges, adds
// a Landlock ruleset and runs the child. Elsewhere the child is refused.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/patchbay/patchbay/internal/proc"
)

// A Policy is what a child may reach, besides its own executable and the
// system's programs and libraries. Relative paths start at its working directory.
type Policy struct {
	Read, Write []string
	Network     bool
	// Private are files and folders that are blanked out of Read. Write may not hold them.
	Private []string
}

// ErrUnavailable is wrapped by the error for a machine that cannot enforce a policy.
var ErrUnavailable = errors.New("its sandbox cannot be enforced here")

func unavailable(why, remedy string) error {
	return fmt.Errorf("%w: %s. %s, or remove `sandbox` to run it unconfined", ErrUnavailable, why, remedy)
}

// Start is [proc.Start] under a policy. It never runs cmd with less than the
// whole policy in force. It rewrites cmd, which must have no ExtraFiles.
func Start(cmd *exec.Cmd, policy Policy) (*proc.Process, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	return start(cmd, policy)
}

// marker is the first argument of the copy that [Start] starts.
const marker = "__sandbox"

// Enter never returns in the copy that [Start] starts, and otherwise does
// nothing. A program that calls Start calls Enter before all else.
func Enter() {
	if len(os.Args) > 3 && os.Args[1] == marker && os.Getpid() == 1 {
		os.Exit(supervise(os.Args[2], os.Args[3:]))
	}
}
