// Package proc runs child processes that end, with all their descendants, when
// they are stopped or when this process dies.
package proc

import (
	"os/exec"
	"sync"
	"time"
)

// A Process is a running child and its descendants.
type Process struct {
	cmd  *exec.Cmd
	tree tree
	done chan struct{}
	err  error
	kill sync.Once
}

// Start starts cmd. The caller must not wait for cmd itself.
func Start(cmd *exec.Cmd) (*Process, error) {
	// A descendant that left the tree must not keep Wait from returning by holding a pipe.
	cmd.WaitDelay = 200 * time.Millisecond
	tree, err := startTree(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, tree: tree, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.err = cmd.Wait()
		p.kill.Do(tree.kill)
	}()
	return p, nil
}

// PID returns the child's process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed when the child has exited and its descendants have been killed.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err returns how the child exited, once Done is closed.
func (p *Process) Err() error { return p.err }

// Stop gives the child grace to exit by itself, then asks it to, and after
// grace again kills it. It returns when the child is gone.
func (p *Process) Stop(grace time.Duration) {
	for _, step := range []func(){p.tree.terminate, func() { p.kill.Do(p.tree.kill) }} {
		select {
		case <-p.done:
			return
		case <-time.After(grace):
			step()
		}
	}
	<-p.done
}
