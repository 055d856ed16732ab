package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
)

// A load is the calls that mcpload makes. Without a tool it only lists.
type load struct {
	tool, args, expect string
	clients            int
	// slow says that a call takes long enough to be timed a few times, not for a while.
	slow  bool
	flags []string
}

func (l load) of(tool string) load {
	l.tool = tool
	return l
}

// A target starts a server, which listens on port if that is not "".
type target func(port string) (command, env []string, err error)

func program(command ...string) target {
	return func(port string) ([]string, []string, error) { return command, []string{"PORT=" + port}, nil }
}

// home returns the environment of a Patchbay that has listed its tools with each config in turn.
func (b *bench) home(configs ...string) func() ([]string, error) {
	return sync.OnceValues(func() ([]string, error) {
		dir, err := os.MkdirTemp(b.scratch, "home")
		if err != nil {
			return nil, err
		}
		env := []string{"PATCHBAY_HOME=" + dir}
		for _, config := range configs {
			if err := os.WriteFile(filepath.Join(dir, "config.toml"), []byte(config), 0o600); err != nil {
				return nil, err
			}
			if _, err := output([]string{b.patchbay, "tools"}, env); err != nil {
				return nil, err
			}
		}
		return env, nil
	})
}

// gateway is Patchbay with the last of the configs, and otherwise its defaults.
func (b *bench) gateway(configs ...string) target {
	home := b.home(configs...)
	return func(port string) ([]string, []string, error) {
		command := []string{b.patchbay, "serve"}
		if port != "" {
			command = append(command, "--no-auth", "--http", port)
		}
		env, err := home()
		return command, env, err
	}
}

func (b *bench) stdio(t target, l load) runner {
	return func() (sample, error) { return b.drive(t, l, "") }
}

func (b *bench) http(t target, l load) runner {
	return func() (sample, error) {
		port, err := freePort()
		if err != nil {
			return sample{}, err
		}
		return b.drive(t, l, port)
	}
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port, listener.Close()
}

func (b *bench) drive(t target, l load, port string) (s sample, err error) {
	command, env, err := t(port)
	if err != nil {
		return s, err
	}
	flags := slices.Clone(l.flags)
	if l.tool != "" {
		flags = append(flags, "-tool", l.tool, "-args", l.args, "-expect", l.expect, "-c", strconv.Itoa(max(l.clients, 1)))
		if l.slow {
			flags = append(flags, "-warmup", "2", "-n", "7")
		} else {
			flags = append(flags, "-warmup", "2000", "-n", "10000000", "-d", "1s")
		}
	}
	if port != "" {
		flags = append(flags, "-url", "http://127.0.0.1:"+port+"/mcp")
	}
	out, err := output(slices.Concat([]string{b.peer("mcpload"), "run"}, flags, []string{"--"}, command), env)
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(out, &s)
}

func output(command, env []string) ([]byte, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	return outputOf(cmd)
}

func outputOf(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Output does not wrap it.
		err = fmt.Errorf("%q: %w\n%s%s", cmd.Args, err, out, exit.Stderr)
	}
	return out, err
}
