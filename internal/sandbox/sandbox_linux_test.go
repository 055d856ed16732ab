package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/patchbay/patchbay/internal/proc"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// TestMain also plays the children that a shell cannot.
func TestMain(m *testing.M) {
	Enter()
	var err error
	switch os.Args[min(1, len(os.Args)-1)] {
	case "dial":
		_, err = net.Dial(os.Args[2], os.Args[3])
	case "dial-self":
		var l net.Listener
		if l, err = net.Listen("tcp", "127.0.0.1:0"); err == nil {
			_, err = net.Dial("tcp", l.Addr().String())
		}
	case "nest":
		_, err = Start(exec.Command("/bin/sh", "-c", "echo ran"), Policy{})
	default:
		os.Exit(m.Run())
	}
	fmt.Print(err)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// workspace returns a folder of files to grant or withhold. It is not under
// /tmp, where the child may write anyway.
func workspace(t *testing.T) string {
	t.Setenv("TMPDIR", "/var/tmp")
	dir := t.TempDir()
	secret := &fstest.MapFile{Data: []byte("secret")}
	must(t, os.CopyFS(dir, fstest.MapFS{
		"in/a": {Data: []byte("A\n")}, "out/kept/k": {Data: []byte("K\n")}, "in/state/db": secret, "in/config": secret, "other/s": secret,
	}))
	must(t, os.Symlink("in", filepath.Join(dir, "alias")))
	must(t, os.Symlink("../other", filepath.Join(dir, "out/link")))
	return dir
}

func begin(t *testing.T, cmd *exec.Cmd, policy Policy) *proc.Process {
	t.Helper()
	child, err := Start(cmd, policy)
	if errors.Is(err, ErrUnavailable) {
		testpeer.Absent(t, err.Error())
	}
	must(t, err)
	t.Cleanup(func() { child.Stop(0) })
	return child
}

func run(t *testing.T, dir string, policy Policy, program string, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &out
	child := begin(t, cmd, policy)
	<-child.Done()
	return out.String(), child.Err()
}

func self(t *testing.T) string {
	path, err := os.Executable()
	must(t, err)
	return path
}

func TestFiles(t *testing.T) {
	dir := workspace(t)
	policy := Policy{Read: []string{"alias", "out/kept"}, Write: []string{dir + "/out"}, Private: []string{dir + "/in/state", dir + "/in/config", dir + "/absent"}}
	for script, want := range map[string]string{
		"cat in/a alias/a out/kept/k": "A\nA\nK\n",
		"ls":                          "alias\nin\nout\n",
		"ls in/state; cat in/config":  "",
		"echo 1 >/tmp/x; cat /tmp/x >/dev/null; mktemp >/dev/null": "",
		"mkdir out/d; echo new >out/d/n; mv out/d/n out/":          "",
		"grep -h CapPrm /proc/self/status":                         "CapPrm:\t0000000000000000\n",
		"id -u":                                                    fmt.Sprintln(os.Geteuid()),
	} {
		if got, err := run(t, dir, policy, "/bin/sh", "-ec", script); err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", script, got, err, want)
		}
	}
	if data, err := os.ReadFile(dir + "/out/n"); string(data) != "new\n" {
		t.Errorf("the written file holds %q (%v)", data, err)
	}
	for _, script := range []string{
		"cat other/s", "test -e other", "cat out/link/s", "cat in/state/db",
		"echo >in/a", "echo >in/new", "rm in/a", "chmod 777 in/a", "ln in/a out/hard", "echo >out/kept/k", "echo >new", "echo >in/state/new",
		fmt.Sprintf("test -e /proc/%d/cwd/sandbox.go", os.Getpid()),
	} {
		if got, err := run(t, dir, policy, "/bin/sh", "-c", script); err == nil || !strings.Contains(got, "ran in a sandbox") {
			t.Errorf("%s: got %q (%v), want a failure that mentions the sandbox", script, got, err)
		}
	}
}

func TestWholeMachineReadOnly(t *testing.T) {
	dir := workspace(t)
	got, err := run(t, dir, Policy{Read: []string{"/"}, Write: []string{"out"}}, "/bin/sh", "-c", "cat in/a; touch out/new /tmp/new && ! touch in/new 2>/dev/null")
	if err != nil || got != "A\n" {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestSockets(t *testing.T) {
	dir := workspace(t)
	for _, c := range []struct {
		name, network, address string
		online, reached        bool
		sinceABI               int
	}{
		{"TCP", "tcp", "127.0.0.1:0", false, false, 1},
		{"TCP with network", "tcp", "127.0.0.1:0", true, true, 1},
		{"abstract", "unix", "@" + dir, false, false, 1},
		{"abstract with network", "unix", "@" + dir, true, false, 6},
		{"in an unlisted folder", "unix", dir + "/other/sock", true, false, 1},
		{"in a read folder", "unix", dir + "/in/sock", true, false, 9},
		{"in a write folder", "unix", dir + "/out/sock", false, true, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			if landlockABI() < c.sinceABI {
				t.Skipf("needs Landlock %d", c.sinceABI)
			}
			l, err := net.Listen(c.network, c.address)
			must(t, err)
			defer l.Close()
			got, err := run(t, dir, Policy{Read: []string{"in"}, Write: []string{"out"}, Network: c.online}, self(t), "dial", c.network, l.Addr().String())
			if err != nil || (got == "<nil>") != c.reached {
				t.Errorf("dialling gave %q (%v)", got, err)
			}
		})
	}
	if got, err := run(t, dir, Policy{}, self(t), "dial-self"); got != "<nil>" {
		t.Errorf("the child's own loopback gave %q (%v)", got, err)
	}
}

func TestEnvironmentAndExitCodePass(t *testing.T) {
	var out strings.Builder
	cmd := exec.Command("/usr/bin/env")
	cmd.Env, cmd.Stdout = []string{"odd-name=a=b", "CHILD_X=1"}, &out
	<-begin(t, cmd, Policy{}).Done()
	if want := "odd-name=a=b\nCHILD_X=1\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	_, err := run(t, "/", Policy{}, "/bin/sh", "-c", "exit 7")
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 7 {
		t.Errorf("got %v, want exit status 7", err)
	}
}

func TestNothingOutlivesTheChild(t *testing.T) {
	output, outputEnd, err := os.Pipe()
	must(t, err)
	defer output.Close()
	cmd := exec.Command("/bin/sh", "-c", "trap 'echo asked; exit' TERM; setsid sleep 600 & echo ready; wait")
	cmd.Stdout = outputEnd
	child := begin(t, cmd, Policy{})
	must(t, outputEnd.Close())
	lines := bufio.NewReader(output)
	_, err = lines.ReadString('\n')
	must(t, err)
	must(t, syscall.Kill(-child.PID(), syscall.SIGTERM))
	// The pipe ends only when sleep, which left the process group, has ended too.
	if rest, err := io.ReadAll(lines); string(rest) != "asked\n" {
		t.Errorf("got %q (%v)", rest, err)
	}
}

// A sandbox is itself a place where no sandbox can be made.
func TestRefusedWhereItCannotBeEnforced(t *testing.T) {
	if got, _ := run(t, "/", Policy{}, self(t), "nest"); !strings.HasPrefix(got, ErrUnavailable.Error()) || !strings.Contains(got, "user namespaces") {
		t.Errorf("got %q", got)
	}
}

func TestBadPolicies(t *testing.T) {
	dir := workspace(t)
	must(t, os.WriteFile(dir+"/script", []byte("#!"+dir+"/other/interpreter\n"), 0o755))
	must(t, os.Symlink("/bin/sh", dir+"/other/interpreter"))
	for reason, policy := range map[string]Policy{
		"lists typo, which cannot be reached": {Read: []string{"typo"}},
		"and so run anything":                 {Write: []string{"out"}, Private: []string{dir + "/out/not/yet"}},
		"empty path":                          {Write: []string{""}},
		"could point anywhere":                {Read: []string{"out/link"}, Write: []string{"out"}},
		"its interpreter":                     {},
	} {
		cmd := exec.Command("./script")
		cmd.Dir = dir
		_, err := Start(cmd, policy)
		if errors.Is(err, ErrUnavailable) {
			testpeer.Absent(t, err.Error())
		}
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}
