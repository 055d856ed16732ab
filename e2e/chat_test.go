package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/model/modeltest"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// A window is a shell in a tmux server of its own.
type window struct {
	t   *testing.T
	cmd func(args ...string) *exec.Cmd
}

func openWindow(t *testing.T, env ...string) *window {
	tmux := testpeer.Program(t, "tmux")
	socket := filepath.Join(t.TempDir(), "s")
	w := &window{t, func(args ...string) *exec.Cmd {
		cmd := exec.Command(tmux, append([]string{"-u", "-f", os.DevNull, "-S", socket}, args...)...)
		cmd.Env = append(os.Environ(), env...)
		return cmd
	}}
	w.tmux("new-session", "-d", "-x", "120", "-y", "100", "env", "PS1=$ ", "sh")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(w.tmux("capture-pane", "-p"))
		}
		w.tmux("kill-server")
	})
	return w
}

func (w *window) tmux(args ...string) string {
	w.t.Helper()
	out, err := w.cmd(args...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// press sends keys, and waits until the screen ends with a match of pattern.
func (w *window) press(pattern string, keys ...string) {
	w.t.Helper()
	w.tmux(append([]string{"send-keys"}, keys...)...)
	end := regexp.MustCompile(pattern + `\z`)
	eventually(w.t, "the screen ends with "+pattern, func() bool { return end.MatchString(w.tmux("capture-pane", "-p")) })
}

func TestChat(t *testing.T) {
	t.Parallel()
	s := newSite(t, "[mcp_servers.fx]\ncommand = 'fixture'\n")
	w := openWindow(t, append(s.env(), "MODEL="+modeltest.Model, "MODEL_KEY="+modeltest.Key)...)
	mock := modeltest.Start(t, `
		expect 请写下你好
		call fx_write {"text":"你好"}

		expect 你好
		say "**写好了**\n\n- one\x1b[2J"

		say A long answer
		fail hang

		call fx_sleep {"n":600000}

		expect cancelled
		call fx_ask {"text":"elicitation/create"}

		expect "name":"李雷"
		call fx_ask {"text":"sampling/createMessage"}

		say Sampled.

		expect Sampled.
		say Noted.

		holds 请写下你好
		say 记得。`)
	check(t, setModel(filepath.Join(s.dir, "config.toml"), model.Anthropic, mock.URL))

	w.press(`mock at .*\n\n>`, "patchbay chat", "Enter")
	w.press(`> 请写下你好\nfx_write needs your confirmation(?s:.*)or no\):`, "请写你好", "Left", "Left", "下", "Enter")
	w.press(`✓ fx_write text=你好 .*\n写好了\n\n• one\\u001b\[2J\n\n>`, "y", "Enter")

	w.press(`A long answer`, "Go", "Enter")
	w.press(`A long answer\nCancelled.\n\n>`, "C-c")
	w.press(`fx_sleep: 1…`, "Wait", "Enter")
	w.press(`✗ fx_sleep .*\nCancelled.\n\n>`, "C-c")

	w.press(`> /fx_greet`, "/fx_g", "Tab")
	w.press(`fx_ask asks: Your name\?\nname:`, " 李雷", "Enter")
	w.press(`fx_ask wants to send (?s:.*)\[y/N\]`, "李雷", "Enter")
	w.press(`Noted.\n\n>`, "y", "Enter")

	w.press(`chat --resume \w+\n\$`, "C-d")
	w.press(`Noted.\n\n>`, "patchbay chat --continue", "Enter")
	w.press(`> Wait`, "Up", "Up")
	w.press(`记得。\n\n>`, "Enter")
	w.press(`again to leave.\n\n>`, "C-c")
	w.press(`\$`, "C-c")
	w.press(`code 0\n\$`, "echo code $?", "Enter")
}

func TestCtrlCInApproveDecidesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	s.try("call", "f_destroy")
	w := openWindow(t, s.env()...)
	w.press(`or no\):`, "patchbay approve; echo code $?", "Enter")
	w.press(`code 130\n\$`, "C-c")
	matches(t, s.run("approve"), `f_destroy`)
}

func TestOneCtrlCEndsACommandThatReadsStdin(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	w := openWindow(t, s.env()...)
	for _, line := range []string{"call f_echo --args -", "lint -", "eval -", "secret set db"} {
		cmd := s.command(strings.Fields(line)...)
		stdin, err := cmd.StdinPipe()
		check(t, err)
		check(t, cmd.Start())
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		// No pipe holds this much, so the command is reading once the write ends.
		_, err = stdin.Write(make([]byte, 1<<20))
		check(t, err)
		check(t, cmd.Process.Signal(os.Interrupt))
		matches(t, fmt.Sprint(line, ": ", cmd.Wait()), `exit status 130$`)
	}
	w.press(`not shown\):`, "patchbay secret set db; echo code $?", "Enter")
	w.press(`not shown\): *\ncode 130\n\$`, "half", "C-c")
	matches(t, s.run("secret", "list"), `^$`)
}

func TestNoColor(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	const answer = "call f_echo {\"text\":\"hi\"}\n\nsay # Run `make`, see [this](page)\n\n"
	check(t, setModel(filepath.Join(s.dir, "config.toml"), model.Anthropic, modeltest.Start(t, answer+answer).URL))
	colour := regexp.MustCompile(`\x1b\[(\d+;)*[349][0-8][;m]`)
	for _, value := range []string{"", "1"} {
		w := openWindow(t, append(s.env(), "MODEL="+modeltest.Model, "MODEL_KEY="+modeltest.Key, "NO_COLOR="+value)...)
		w.press(`Run make.*\n\$`, "patchbay ask Go", "Enter")
		if screen := w.tmux("capture-pane", "-p", "-e"); colour.MatchString(screen) != (value == "") {
			t.Errorf("with NO_COLOR=%s the screen is %q", value, screen)
		}
	}
}
