//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// A tree is a child's process group.
type tree int

func startTree(cmd *exec.Cmd) (tree, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Setpgid = true
	guard.mu.Lock()
	defer guard.mu.Unlock()
	if err := guard.start(); err != nil {
		return 0, fmt.Errorf("start the watchdog that ends child processes: %w", err)
	}
	defer guard.update()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	t := tree(cmd.Process.Pid)
	guard.trees = append(guard.trees, t)
	return t, nil
}

func (t tree) terminate() { _ = syscall.Kill(-int(t), syscall.SIGTERM) }

func (t tree) kill() {
	_ = syscall.Kill(-int(t), syscall.SIGKILL)
	guard.mu.Lock()
	defer guard.mu.Unlock()
	guard.trees = slices.DeleteFunc(guard.trees, func(other tree) bool { return other == t })
	guard.update()
}

// A watchdog ends the trees if this process dies without doing so, as it does
// on SIGKILL. It is a shell that reads the list of live groups until its input
// closes, which takes a fraction of the memory of a second copy of this program.
// It runs only while there are trees.
type watchdog struct {
	mu    sync.Mutex
	trees []tree
	cmd   *exec.Cmd
	input io.WriteCloser
}

var guard watchdog

const watchdogScript = `trap '' HUP INT TERM
while read -r line; do groups=$line; done
[ -z "$groups" ] && exit
for g in $groups; do kill -s TERM -- "-$g"; done
sleep 0.3
for g in $groups; do kill -s KILL -- "-$g"; done`

func (w *watchdog) start() (err error) {
	if w.cmd == nil {
		w.cmd, w.input, err = startShell(watchdogScript, "patchbay-watchdog")
	}
	return err
}

// startShell runs a script that outlives this process, and learns of its death when its input closes.
func startShell(script string, args ...string) (*exec.Cmd, io.WriteCloser, error) {
	cmd := exec.Command("/bin/sh", append([]string{"-c", script}, args...)...)
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	return cmd, input, nil
}

func (w *watchdog) update() {
	_, _ = fmt.Fprintln(w.input, strings.Trim(fmt.Sprint(w.trees), "[]"))
	if len(w.trees) == 0 {
		_ = w.input.Close()
		_ = w.cmd.Wait()
		w.cmd = nil
	}
}
