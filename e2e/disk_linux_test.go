package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/patchbay/patchbay/internal/model/modeltest"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// asUser runs the test again in namespaces of its own, under the given id, and reports
// whether this is that run. As 0 it may mount; as any other it is bound by permissions.
func asUser(t *testing.T, id int) bool {
	const inside = "PATCHBAY_TEST_IN_NAMESPACE"
	if os.Getenv(inside) != "" {
		return true
	}
	t.Parallel()
	cmd := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inside+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || strings.Contains(string(out), noMount) {
		testpeer.Absent(t, fmt.Sprintf("user namespaces (%v)", err))
	} else if err != nil {
		t.Fatalf("%s", out)
	}
	return false
}

const noMount = "nothing can be mounted"

// smallDisk returns a folder on a disk of its own, and what fills that disk and returns what makes room again.
func smallDisk(t *testing.T) (dir string, fill func() (free func())) {
	dir = t.TempDir()
	if err := syscall.Mount("none", dir, "tmpfs", 0, "size=4m"); err != nil {
		t.Fatalf("%s: %v", noMount, err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	ballast := filepath.Join(dir, "ballast")
	return dir, func() func() {
		if err := os.WriteFile(ballast, make([]byte, 4<<20+1), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk gave %v", err)
		}
		return func() { check(t, os.Remove(ballast)) }
	}
}

const codexConfig = "[mcp_servers.g]\ncommand = 'fixture'\nenv = { API_TOKEN = 'a-token-of-mine' }\n"

// inhabit returns a site in state that has been used, and whose user has a document and Codex in home.
func inhabit(t *testing.T, state, home string) (s, user *site) {
	s, user = &site{t, state}, &site{t, home}
	t.Setenv("HOME", home)
	t.Setenv("CODEX_HOME", filepath.Join(home, ".codex"))
	for _, folder := range []string{".codex", "notes"} {
		check(t, os.MkdirAll(filepath.Join(home, folder), 0o700))
	}
	check(t, os.MkdirAll(state, 0o700))
	user.write(".codex/config.toml", codexConfig)
	user.write("notes/a.md", "The limit is 600.")
	s.write("config.toml", "[mcp_servers]\nf.command = 'fixture'\n"+
		"files = { builtin = 'files', roots = '~/notes', write = true }\ndocs = { builtin = 'docs', roots = '~/notes' }\n")
	s.run("secret", "set", "kept", "a-secret-of-mine")
	s.run("call", "f_echo", "n=42")
	s.run("call", "docs_search", "query=limit")
	return s, user
}

// filesIn returns the content of each file, but for the databases, the caches and the disk's ballast.
func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "cache" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && !strings.Contains(entry.Name(), ".db") && entry.Name() != "ballast" {
			data, _ := os.ReadFile(path)
			files[path] = string(data)
		}
		return err
	}))
	return files
}

func unchanged(t *testing.T, dir string) (verify func()) {
	before := filesIn(t, dir)
	return func() {
		t.Helper()
		if after := filesIn(t, dir); !maps.Equal(before, after) {
			t.Errorf("the files were %q\nand are now %q", before, after)
		}
	}
}

func (s *site) ends(code int, command, pattern string) {
	s.t.Helper()
	out, got := s.try(strings.Fields(command)...)
	if matches(s.t, out, pattern); got != code {
		s.t.Errorf("%s ended with %d, want %d:\n%s", command, got, code, out)
	}
}

// checkUnwritableHome uses a site where nothing can be written, and again after mend.
func checkUnwritableHome(t *testing.T, s, user *site, cause string, mend func()) {
	const advice = `.*Check that its disk has room`
	verify := unchanged(t, user.dir)
	s.ends(0, "call files_read path=a.md", `(?s)600.*not being recorded`+advice)
	s.ends(1, "call docs_search query=limit", `the index .* writable and has room`)
	s.ends(3, "call -y files_write path=a.md content=lost", `was not run`+advice)
	s.ends(3, "call -y files_edit path=a.md old=600 new=700", `was not run`+advice)
	s.ends(2, "add x -- fixture", `config.toml was left alone.*`+cause+advice)
	s.ends(2, "import codex -y", `was not stored.*`+cause+advice)
	s.ends(2, "install codex -y", `nothing was installed.*`+cause+advice)
	s.ends(2, "secret set kept lost", `was not stored.*`+cause+advice)
	s.ends(1, "serve --http 0", `was not stored.*`+cause+advice)
	model := modeltest.Start(t, "call files_read {\"path\":\"a.md\"}\n\nexpect 600\nsay Answered.")
	t.Setenv("MODEL_KEY", modeltest.Key)
	s.ends(0, "ask --api-key-env MODEL_KEY -m "+modeltest.Model+" --base-url "+model.URL+" Limit?", `(?s)not being saved`+advice+`.*Answered`)
	c, _ := s.stdio(`{}`)
	matches(t, c.call("f_lines", `{"n":9000}`), `line 9000 汉$`)
	matches(t, c.call("f_write", `{"n":1}`), `was not run`+advice)
	verify()

	mend()
	matches(t, c.call("f_write", `{"n":1}`), `^{"n":1}$`)
	s.ends(0, "log", `f_echo {"n":42}`)
	s.ends(0, "call docs_search query=limit", `600`)
}

func TestAFullDiskDestroysNothing(t *testing.T) {
	if asUser(t, 0) {
		home, fill := smallDisk(t)
		s, user := inhabit(t, filepath.Join(home, "pb"), home)
		checkUnwritableHome(t, s, user, "no space left", fill())
	}
}

func TestAReadOnlyHomeIsLeftAsItIs(t *testing.T) {
	if asUser(t, 1000) {
		home := t.TempDir()
		s, user := inhabit(t, filepath.Join(home, "pb"), home)
		chmod := func(mode string) { check(t, exec.Command("chmod", "-R", mode, home).Run()) }
		chmod("u-w")
		defer chmod("u+w")
		checkUnwritableHome(t, s, user, "permission denied", func() { chmod("u+w") })
	}
}

// Here the store has room, so each write is attempted.
func TestAFullDiskKeepsTheUsersFilesWhole(t *testing.T) {
	if !asUser(t, 0) {
		return
	}
	home, fill := smallDisk(t)
	s, user := inhabit(t, t.TempDir(), home)
	config, verify, free := s.read("config.toml"), unchanged(t, home), fill()
	for _, call := range []string{"files_write path=new.md content=lost", "files_write path=a.md content=lost", "files_edit path=a.md old=600 new=700"} {
		s.ends(1, "call -y "+call, `\.md was not written: no space left.*make room`)
	}
	s.ends(2, "install codex --move -y", `config.toml could not be written.*no space left`)
	verify()

	free()
	s.run("install", "codex", "--move", "-y")
	lacks(t, user.read(".codex/config.toml"), "a-token-of-mine")
	s.run("uninstall", "codex", "-y")
	if user.read(".codex/config.toml") != codexConfig || s.read("config.toml") != config {
		t.Errorf("uninstall left\n%s\nand\n%s", user.read(".codex/config.toml"), s.read("config.toml"))
	}
}
