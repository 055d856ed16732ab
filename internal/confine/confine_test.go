package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSpace returns a space whose root holds dir/f and a hidden .ssh/f, beside outside/f.
func newSpace(t *testing.T) (space *Space, root string) {
	root = filepath.Join(t.TempDir(), "root")
	for _, dir := range []string{"dir", ".ssh", "../outside"} {
		must(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
		must(t, os.WriteFile(filepath.Join(root, dir, "f"), []byte(dir), 0o644))
	}
	space, err := New(Options{Roots: []string{root}})
	must(t, err)
	return space, root
}

func resolve(t *testing.T, space *Space, name string) Path {
	t.Helper()
	p, err := space.Resolve(name)
	must(t, err)
	return p
}

func TestLinkSwappedInAfterResolve(t *testing.T) {
	for _, target := range []string{"../outside", ".ssh"} {
		for _, swapped := range []string{"dir", "dir/f"} {
			t.Run(swapped+" to "+target, func(t *testing.T) {
				space, root := newSpace(t)
				dir, file, fresh := resolve(t, space, "dir"), resolve(t, space, "dir/f"), resolve(t, space, "dir/new")
				victim := filepath.Join(root, target, "f")
				info, err := os.Stat(victim)
				must(t, err)
				must(t, os.RemoveAll(filepath.Join(root, swapped)))
				must(t, os.Symlink(filepath.Join(root, target, strings.TrimPrefix(swapped, "dir")), filepath.Join(root, swapped)))

				_, _, errOpen := file.Open()
				results := map[string]error{"Open": errOpen, "Replace": file.Replace([]byte("x"), info), "Create": file.Create(nil)}
				if swapped == "dir" {
					results["Create beside"] = fresh.Create(nil)
					results["Walk"] = dir.Walk(t.Context(), WalkOptions{}, func(*Entry) error { return nil })
					results["Move"] = file.Move(t.Context(), resolve(t, space, "taken"), false)
					results["Remove"] = file.Remove()
				}
				for name, err := range results {
					if err == nil {
						t.Errorf("%s went through the link", name)
					}
				}
				if data, err := os.ReadFile(victim); string(data) != target {
					t.Errorf("the link's target holds %q (%v)", data, err)
				}
			})
		}
	}
}

func TestAnotherProgramsWorkIsKept(t *testing.T) {
	space, _ := newSpace(t)
	p := resolve(t, space, "dir/f")
	info, err := p.Lstat()
	must(t, err)
	must(t, os.WriteFile(p.Abs, []byte("theirs"), 0o644))
	if err := p.Replace([]byte("ours"), info); err == nil {
		t.Error("Replace overwrote a newer file")
	}
	if err := p.Create([]byte("ours")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("Create = %v, want ErrExist", err)
	}
	data, _ := os.ReadFile(p.Abs)
	if entries, _ := os.ReadDir(filepath.Dir(p.Abs)); string(data) != "theirs" || len(entries) != 1 {
		t.Errorf("the file holds %q, in a folder of %v", data, entries)
	}
}

func TestGlobLiteralsRuleOutNoMatch(t *testing.T) {
	atoms := rapid.SampledFrom([]string{"a", "b", ".", "/", "*", "**/", "/**", "?", "[ab]", "{a,b/a}", `\*`, `\a`})
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(atoms, 1, 4).Draw(t, "pattern"), "")
		path := rapid.StringMatching(`([ab]/){0,2}[ab.*]{1,3}`).Draw(t, "path")
		g, err := NewGlob(pattern)
		subject := path
		if !strings.Contains(pattern, "/") {
			subject = path[strings.LastIndexByte(path, '/')+1:]
		}
		if want := doublestar.MatchUnvalidated(pattern, subject); err != nil || g.Match(path) != want {
			t.Fatalf("Match is not %t (%v)", want, err)
		}
	})
}

func FuzzIgnores(f *testing.F) {
	f.Add("*.log\n!/a/**\nb/ \\ \n[", "a/b.log")
	f.Fuzz(func(t *testing.T, content, path string) {
		name := path[strings.LastIndexByte(path, '/')+1:]
		(&ignores{rules: parseIgnores(content)}).ignored("/"+path, name, false)
		if (&ignores{rules: parseIgnores(content + "\n!*")}).ignored("/"+path, name, false) && name != "" {
			t.Error("the last rule did not win")
		}
	})
}
