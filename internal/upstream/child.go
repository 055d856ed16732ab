package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/proc"
	"github.com/patchbay/patchbay/internal/sandbox"
	"github.com/patchbay/patchbay/internal/wire"
)

// stopGrace is how long a child has to exit after its stdin closes, and again after it is asked to.
const stopGrace = 500 * time.Millisecond

// smallestPipe is the fewest bytes that a pipe holds on any system.
const smallestPipe = 4096

// Command returns the command that starts a child server. It gets a small
// default environment and what its table names, never all of Patchbay's.
func Command(cfg *config.Server) (*exec.Cmd, error) {
	if cfg.Cwd != "" {
		if _, err := os.Stat(cfg.Cwd); err != nil {
			return nil, fmt.Errorf("its cwd cannot be used: %w", err)
		}
	}
	program, _ := proc.LookPath(cfg.Command, string(cfg.Env["PATH"]))
	cmd := exec.Command(cmp.Or(program, cfg.Command), cfg.Args...)
	cmd.Dir, cmd.Env = cfg.Cwd, proc.Environ(cfg.EnvVars...)
	for name, value := range cfg.Env {
		cmd.Env = append(cmd.Env, name+"="+string(value))
	}
	return cmd, nil
}

func (s *Server) launch(cmd *exec.Cmd) (*proc.Process, error) {
	if box := s.cfg.Sandbox; box != nil {
		return sandbox.Start(cmd, sandbox.Policy{Read: box.Read, Write: box.Write, Network: box.Network, Private: s.opts.Private})
	}
	return proc.Start(cmd)
}

// A child is the stdio transport.
type child struct {
	process       *proc.Process
	stdin, stdout *os.File
	outbox        *wire.Outbox
	answered      *atomic.Int64
}

func startChild(c *client) error {
	cmd, err := c.instance.server.opts.Command(c.instance.server.cfg)
	if err != nil {
		return err
	}
	// The pipes are not exec's own, which Wait would close with a last response unread.
	theirStdin, stdin, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirStdin.Close()
	stdout, theirStdout, err := os.Pipe()
	if err != nil {
		return errors.Join(err, stdin.Close())
	}
	defer theirStdout.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirStdin, theirStdout, &c.instance.output
	process, err := c.instance.server.launch(cmd)
	if err != nil {
		return errors.Join(err, stdin.Close(), stdout.Close())
	}
	t := &child{process: process, stdin: stdin, stdout: stdout, outbox: wire.NewOutbox(stdin), answered: &c.answered}
	c.transport = t
	c.work.Go(func() { t.read(c) })
	c.work.Go(func() {
		<-process.Done()
		c.retire()
		// A descendant that has left the process tree may hold the pipe open.
		_ = stdout.SetReadDeadline(time.Now().Add(stopGrace))
	})
	return nil
}

func (t *child) read(c *client) {
	lines := wire.NewLineReader(t.stdout)
	for {
		line, err := lines.Next()
		switch {
		case errors.Is(err, wire.ErrTooLarge):
			m, _ := wire.Parse(line)
			if m.ID == nil { // nothing says whose response it was
				c.lose(err)
				return
			}
			c.unreadable(m, nil, err)
		case err != nil:
			c.retire()
			t.process.Stop(stopGrace)
			c.instance.output.flush()
			c.lose(&ExitError{t.process.Err()})
			return
		case len(line) > 0:
			c.receive(line, nil)
		}
	}
}

func (t *child) send(_ context.Context, m *wire.Message, x *exchange) error {
	// A child that has answered the last request has emptied its pipe, so a small write cannot wait.
	if x != nil && x.id == t.answered.Load()+1 && m.Size() < smallestPipe/2 {
		return t.outbox.SendNow(m)
	}
	return t.outbox.Send(m)
}

func (t *child) close() {
	t.outbox.Close()
	select {
	case <-t.outbox.Done():
	case <-time.After(stopGrace):
	}
	_ = t.stdin.Close()
	t.process.Stop(stopGrace)
	_ = t.stdout.Close()
	<-t.outbox.Done()
}
