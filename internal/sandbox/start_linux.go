package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"

	"github.com/patchbay/patchbay/internal/proc"
)

const (
	// statusFD is where the copy writes why it could not run the child. It closes once the child runs.
	statusFD = 3
	// envPrefix keeps the child's variables, such as LD_PRELOAD, from acting on the copy, which is not yet confined.
	envPrefix = "CHILD_"

	exitNoSandbox = 125 // the kernel refused a step
	exitNoChild   = 126 // the sandbox stands, but the child cannot run in it

	allowNamespaces = "Allow user namespaces for Patchbay (Ubuntu's AppArmor and most containers forbid them)"
)

func start(cmd *exec.Cmd, policy Policy) (*proc.Process, error) {
	if landlockABI() < 1 {
		return nil, unavailable("this kernel has no Landlock", "Use Linux 5.13 or later, with landlock among its security modules")
	}
	p, err := newPlan(cmd, policy)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(p)
	if err != nil {
		return nil, fmt.Errorf("a path in its sandbox is not UTF-8: %w", err)
	}
	status, statusEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer status.Close()
	cmd.Env = shielded(cmd.Environ())
	cmd.Path, cmd.Args = "/proc/self/exe", append([]string{os.Args[0], marker, string(encoded)}, cmd.Args...)
	cmd.Dir, cmd.ExtraFiles, cmd.SysProcAttr = "/", []*os.File{statusEnd}, namespaces(policy.Network)
	child, err := proc.Start(cmd)
	_ = statusEnd.Close()
	refusals := []syscall.Errno{unix.EPERM, unix.EACCES, unix.ENOSPC, unix.EINVAL, unix.EROFS}
	if errno, ok := errors.AsType[syscall.Errno](err); ok && slices.Contains(refusals, errno) {
		return nil, unavailable(fmt.Sprintf("the kernel refused new namespaces (%v)", errno), allowNamespaces)
	} else if err != nil {
		return nil, err
	}
	why, _ := io.ReadAll(status)
	if len(why) == 0 {
		return child, nil
	}
	<-child.Done()
	if cmd.ProcessState.ExitCode() == exitNoSandbox {
		return nil, unavailable(string(why), allowNamespaces)
	}
	return nil, errors.New(string(why))
}

// shielded puts envPrefix before each variable, and drops those that name this
// process's temporary folder, because the child has its own.
func shielded(env []string) []string {
	out := []string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if !slices.Contains([]string{"TMPDIR", "TMP", "TEMP"}, name) || value != os.Getenv(name) {
			out = append(out, envPrefix+variable)
		}
	}
	return out
}

func namespaces(network bool) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN},
	}
	if !network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	return attr
}
