package files_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/servers/files"
)

// refusesAll checks that no tool which follows links takes path.
func (f *fixture) refusesAll(path, reason string) {
	f.tb.Helper()
	for name, in := range map[string]args{
		"read":   {"path": path},
		"list":   {"path": path},
		"find":   {"path": path, "pattern": "*"},
		"search": {"path": path, "pattern": "s"},
		"write":  {"path": path, "content": "x"},
		"edit":   {"path": path, "old": "s", "new": "x"},
	} {
		f.refuses(name, in, reason)
	}
}

// refusesToRename checks the other tools. The fixture has a file "ok.txt".
func (f *fixture) refusesToRename(path, reason string) {
	f.tb.Helper()
	f.refuses("move", args{"from": path, "to": "moved"}, reason)
	f.refuses("move", args{"from": "ok.txt", "to": path}, reason)
	f.refuses("delete", args{"path": path}, reason)
}

func TestRootReachedThroughLink(t *testing.T) {
	f := setup(t, tree{"a.txt": "a", "../alias": "-> projects"}, func(o *files.Options) {
		o.Roots[0] = filepath.Join(o.Roots[0], "../alias")
	})
	for _, root := range []string{f.root, f.at("../alias"), "."} {
		f.gives("read", args{"path": filepath.Join(root, "a.txt")}, "a")
		f.ok("write", args{"path": filepath.Join(root, "b.txt"), "content": root})
		f.holds("b.txt", root)
		f.gives("list", args{"path": root}, "a.txt\nb.txt\n")
	}
}

func TestOutsideIsRefused(t *testing.T) {
	f := setup(t, tree{
		"ok.txt": "ok", "../projects-old/s.txt": "secret",
		"file": "-> ../projects-old/s.txt", "folder": "-> ../projects-old", "dangling": "-> ../projects-old/new.txt", "chain": "-> file",
	})
	for _, path := range []string{"..", "../projects-old/s.txt", f.root + "-old", f.root + "-old/s.txt", "x/../../projects-old", "folder/s.txt", "folder/new/new.txt"} {
		f.refusesAll(path, "outside the allowed folders")
		f.refusesToRename(path, "outside the allowed folders")
	}
	for _, link := range []string{"file", "folder", "dangling", "chain"} {
		f.refusesAll(link, "outside the allowed folders")
	}
	mentions(t, f.ok("search", args{"pattern": "secret", "ignored": true}), "No match")
	mentions(t, f.ok("find", args{"pattern": "s.txt", "ignored": true}), "No match")
	f.ok("delete", args{"path": "file"})
	f.lacks("file")
	f.holds("../projects-old/s.txt", "secret")
	f.lacks("../projects-old/new.txt")
	f.lacks("../projects-old/new")
}

func TestLinksThatStayInsideWork(t *testing.T) {
	f := setup(t, tree{"real/a.txt": "one", "relative": "-> real/a.txt", "folder": "-> real", "loop": "-> loop"})
	f.put("absolute", "-> "+f.at("real/a.txt"))
	for _, path := range []string{"relative", "absolute", "folder/a.txt"} {
		f.gives("read", args{"path": path}, "one")
	}
	f.ok("edit", args{"path": "absolute", "old": "one", "new": "two"})
	f.holds("real/a.txt", "two")
	f.gives("list", args{"path": "."}, "absolute@\nfolder@\nloop@\nreal/\nrelative@\n")
	f.refuses("read", args{"path": "loop"}, "circle")
}

func TestSeveralRoots(t *testing.T) {
	f := setup(t, tree{"../second/b.txt": "b"}, func(o *files.Options) { o.Roots = append(o.Roots, filepath.Join(o.Roots[0], "../second")) })
	f.gives("find", args{"path": "../second", "pattern": "*"}, f.at("../second/b.txt")+"\n")
	f.gives("read", args{"path": f.at("../second/b.txt")}, "b")
	mentions(t, f.ok("list", args{}), f.root, f.at("../second"))
}

func TestLinkSwappedDuringCalls(t *testing.T) {
	f := setup(t, tree{"real/s.txt": "public", "link": "-> ../outside", "../outside/s.txt": "secret", "../outside/secret": ""})
	var done atomic.Bool
	var swapper sync.WaitGroup
	swapper.Go(func() {
		for !done.Load() {
			for _, name := range []string{"real", "link"} {
				if os.Rename(f.at(name), f.at("dir")) == nil {
					_ = os.Rename(f.at("dir"), f.at(name))
				}
			}
		}
	})
	defer swapper.Wait()
	defer done.Store(true)
	for range 500 {
		got := f.Call("read", args{"path": "dir/s.txt"}).Text + f.Call("list", args{"path": "dir"}).Text +
			f.Call("search", args{"pattern": "c"}).Text + f.Call("delete", args{"path": "dir/secret"}).Text
		if strings.Contains(strings.ReplaceAll(got, "dir/secret", ""), "secret") {
			t.Fatalf("a call left the root: %s", got)
		}
	}
	f.holds("../outside/secret", "")
}

func TestCredentialsAreHidden(t *testing.T) {
	hidden := []string{".env", "app/.env.local", "app/.ENV", ".ssh/config", ".aws/credentials", "keys/id_ed25519", "tls/server.key", "notes/diary.txt", "a.private"}
	content := tree{"ok.txt": "ok", ".env.example": "sample", "keys/id_ed25519.pub": "sample", "tls/ca.pem": "sample", "innocent": "-> .env", "folder": "-> .ssh"}
	for _, path := range hidden {
		content[path] = "secret"
	}
	f := setup(t, content, func(o *files.Options) { o.Hide = []string{"notes", "*.private", "!ca.pem"} })
	for _, path := range append(hidden, "folder/config", "new/.env") {
		f.refusesAll(path, "is hidden")
		f.refusesToRename(path, "is hidden")
	}
	f.refusesAll("innocent", "is hidden")
	mentions(t, f.ok("search", args{"pattern": "secret", "ignored": true}), "No match")
	f.gives("find", args{"pattern": "*", "ignored": true}, ".env.example\napp/\nfolder@\ninnocent@\nkeys/\nkeys/id_ed25519.pub\nok.txt\ntls/\ntls/ca.pem\n")
	if got := f.Call("read", args{"path": "a.privat"}).Text; strings.Contains(got, "a.private") {
		t.Errorf("a suggestion shows a hidden name: %s", got)
	}
}

func TestMoveCannotUnhide(t *testing.T) {
	f := setup(t, tree{".docker/config.json": "secret", "app/.env": "secret"})
	f.refuses("move", args{"from": ".docker", "to": "plain"}, "hidden")
	f.ok("move", args{"from": "app", "to": "web"})
	f.holds("web/.env", "secret")
}

func TestOwnStateIsNeverReachable(t *testing.T) {
	f := setup(t, tree{"ok.txt": "ok", "home/state/db": "secret", "my.toml": "secret", "link": "-> home/state"}, func(o *files.Options) {
		o.Private = []string{filepath.Join(o.Roots[0], "home/state"), filepath.Join(o.Roots[0], "my.toml")}
		o.Roots = append(o.Roots, o.Private[0])
		o.Hide = []string{"!*"}
	})
	for _, path := range []string{"home/state", "home/state/db", "home/state/new", "link/db", "my.toml", "MY.toml"} {
		f.refusesAll(path, "Patchbay's own")
		f.refusesToRename(path, "Patchbay's own")
	}
	f.refuses("move", args{"from": "home", "to": "elsewhere"}, "stays as it is")
	mentions(t, f.ok("search", args{"pattern": "secret", "ignored": true}), "No match")
}

func TestNothingIsWrittenInsideGit(t *testing.T) {
	f := setup(t, tree{"ok.txt": "ok", ".git/HEAD": "ref", "link": "-> .git"})
	for _, path := range []string{".git/HEAD", ".git/hooks/pre-commit", ".GIT/HEAD", "link/HEAD", "sub/.git"} {
		f.refuses("write", args{"path": path, "content": "x"}, "inside .git")
		f.refusesToRename(path, "inside .git")
	}
	f.refuses("edit", args{"path": ".git/HEAD", "old": "ref", "new": "x"}, "inside .git")
	f.gives("read", args{"path": ".git/HEAD"}, "ref")
	f.lacks(".git/hooks")
}

func TestRulesSeeWhereALinkLeads(t *testing.T) {
	f := setup(t, tree{"prod/db.yml": "", "link": "-> prod"})
	got := f.server.Preview(t.Context(), "read", rawjson.Of(args{"path": "./link/db.yml"})).Resolved["path"]
	if want := []string{filepath.ToSlash(f.at("prod/db.yml")), "prod/db.yml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
