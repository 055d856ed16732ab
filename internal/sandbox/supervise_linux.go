package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"
)

// supervise is the first process of the new namespaces. It confines and runs the
// child, and returns its exit code; the kernel then ends all that the child left.
// The child cannot take this place, where it would miss signals and inherit orphans.
func supervise(encodedPlan string, args []string) int {
	// Capabilities and Landlock belong to a thread, and the child gets those of the thread that starts it.
	runtime.LockOSThread()
	// These are sent to the whole group, and are for the child to act on.
	signal.Notify(make(chan os.Signal, 1), unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	status := os.NewFile(statusFD, "status")

	var p plan
	err := json.Unmarshal([]byte(encodedPlan), &p)
	if err == nil {
		err = p.confine()
	}
	if err != nil {
		fmt.Fprint(status, err)
		return exitNoSandbox
	}
	env := os.Environ()
	for i := range env {
		env[i] = strings.TrimPrefix(env[i], envPrefix)
	}
	child, err := syscall.ForkExec(p.Program, args, &syscall.ProcAttr{Dir: p.Dir, Env: env, Files: []uintptr{0, 1, 2}})
	if err != nil {
		fmt.Fprintf(status, "%s cannot run in its sandbox: %v. Add the folder that holds it and its interpreter to the sandbox's `read`", p.Program, err)
		return exitNoChild
	}
	// With stdin and stdout left to the child, their other ends see when it closes them.
	_, _, _ = status.Close(), os.Stdin.Close(), os.Stdout.Close()
	return await(child)
}

func await(child int) int {
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, unix.EINTR):
			return exitNoChild
		case pid != child:
		case status.Signaled():
			return 128 + int(status.Signal())
		default:
			if status.ExitStatus() != 0 {
				fmt.Fprintln(os.Stderr, "patchbay: this server ran in a sandbox. If it missed a file or the network, add that to `sandbox`.")
			}
			return status.ExitStatus()
		}
	}
}

func (p *plan) confine() error {
	// A descriptor that whoever started Patchbay left open would lead outside.
	if err := unix.CloseRange(statusFD, ^uint(0), unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("the kernel refused to close files (%w)", err)
	}
	if err := changeRoot(p.Nodes); err != nil {
		return err
	}
	if !p.Network {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("the kernel refused a private network (%w)", err)
		}
	}
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("the kernel refused to drop privileges (%w)", err)
	}
	if err := landlock(p.Nodes); err != nil {
		return fmt.Errorf("the kernel refused the Landlock rules (%w)", err)
	}
	return nil
}

// raiseLoopback lets the child's own processes talk to each other.
func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func dropPrivileges() error {
	// A new session keyring leaves the user's keys behind. The call fails where there are no keyrings to reach.
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
	var none [2]unix.CapUserData
	return errors.Join(
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		// This process's other threads keep their capabilities, so the child must not trace it.
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
	)
}
