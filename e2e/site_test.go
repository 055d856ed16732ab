package e2e

import (
	"bytes"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is how long a test waits for what must happen. It is no measure of speed.
const patience = 60 * time.Second

// A site is one user's Patchbay: a config and its state, for tests that talk to a running process.
type site struct {
	t   testing.TB
	dir string
}

// newSite writes a config, in which ${SITE} is the site's folder.
func newSite(t testing.TB, config string) *site {
	s := &site{t, t.TempDir()}
	s.write("config.toml", config)
	return s
}

func (s *site) write(name, content string) {
	s.t.Helper()
	check(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
}

// read returns a file's content, or "" if there is none.
func (s *site) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(data)
}

func (s *site) env() []string {
	return []string{"PATCHBAY_HOME=" + s.dir, "SITE=" + s.dir, "GORACE=" + raceOptions}
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.Command("patchbay", args...)
	cmd.Env = append(os.Environ(), s.env()...)
	return cmd
}

// try runs patchbay, and returns its stdout and stderr together, and its exit code.
func (s *site) try(args ...string) (string, int) {
	s.t.Helper()
	cmd := s.command(args...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(s.t, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// run is try for a command that must succeed.
func (s *site) run(args ...string) string {
	s.t.Helper()
	out, code := s.try(args...)
	if code != 0 {
		s.t.Fatalf("patchbay %q ended with %d:\n%s", args, code, out)
	}
	return strings.TrimSpace(out)
}

// A process runs until its test ends, and must then stop cleanly.
type process struct {
	*exec.Cmd
	stderr sharedBuffer
	wait   func() error
	killed bool
}

func start(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{Cmd: cmd, wait: sync.OnceValue(cmd.Wait)}
	cmd.Stderr, cmd.WaitDelay = &p.stderr, time.Second
	check(t, cmd.Start())
	t.Cleanup(func() {
		if cmd.Process.Signal(syscall.SIGTERM) != nil {
			p.kill()
		}
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		if err := p.wait(); err != nil && !p.killed && filepath.Base(cmd.Path) == "patchbay" || t.Failed() {
			t.Errorf("%s ended with %v. Its stderr:\n%s", cmd.Args, err, p.stderr.String())
		}
	})
	return p
}

func (p *process) kill() {
	p.killed = p.Process.Kill() == nil || p.killed
	_ = p.wait()
}

// serveHTTP starts the gateway on a free port, and returns the URL of /mcp.
func (s *site) serveHTTP(flags ...string) (string, *process) {
	s.t.Helper()
	p, url := start(s.t, s.command(append([]string{"serve", "--http", "0"}, flags...)...)), ""
	eventually(s.t, "the gateway listens", func() bool {
		url = regexp.MustCompile(`https?://\S+/mcp`).FindString(p.stderr.String())
		return url != ""
	})
	return url, p
}

type sharedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *sharedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *sharedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func matches(t testing.TB, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Fatalf("got %.2000s\nwant a match of %s", got, pattern)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// long skips a test that only .ci/long runs.
func long(t testing.TB) {
	if os.Getenv("PATCHBAY_TEST_LONG") == "" {
		t.Skip("this takes long; .ci/long runs it")
	}
}

func (p *process) terminate(t testing.TB) {
	if err := p.Process.Signal(syscall.SIGTERM); err != nil {
		t.Skipf("this system has no SIGTERM: %v", err)
	}
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func awaitPort(t testing.TB, port string) {
	t.Helper()
	eventually(t, "port "+port+" is open", func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	})
}

// find returns the match of pattern in s or, if it has a group, of that.
func find(t testing.TB, s, pattern string) string {
	t.Helper()
	matches(t, s, pattern)
	groups := regexp.MustCompile(pattern).FindStringSubmatch(s)
	return groups[len(groups)-1]
}

// assertNotStored fails if a file that Patchbay wrote, other than a stored secret, holds value.
func (s *site) assertNotStored(value string) {
	s.t.Helper()
	check(s.t, filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(s.dir, path)
		exempt := name == "config.toml" || name == "journal" || filepath.Dir(name) == "secrets"
		if err == nil && !entry.IsDir() && !exempt && strings.Contains(s.read(name), value) {
			s.t.Errorf("%s holds the secret", name)
		}
		return err
	}))
}
