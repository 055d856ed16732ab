package files_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

func TestEditChangesOnlyWhatWasAsked(t *testing.T) {
	for _, c := range []struct{ name, before, old, new, after string }{
		{"replacement patterns", "price = X\n", "X", `$& $1 ${1} \1 $$`, "price = $& $1 ${1} \\1 $$\n"},
		{"BOM and CRLF", "\uFEFFa\r\nb\r\nc\r\n", "a\nb\n", "a\nB\nB2\n", "\uFEFFa\r\nB\r\nB2\r\nc\r\n"},
		{"mixed line ends", "a\r\nb\nc\r\nd", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\nd"},
		{"CR", "a\rb\r", "b\n", "b\nc\n", "a\rb\rc\r"},
		{"CRLF given for LF", "a\nb\n", "a\r\nb", "a\r\nx\r\nb", "a\nx\nb\n"},
		{"no last line end", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"characters that share bytes", "汉", "汉", "汗", "汗"},
		{"deletion", "a b\n", " b", "", "a\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := setup(t, tree{"f": c.before})
			f.ok("edit", args{"path": "f", "old": c.old, "new": c.new})
			f.holds("f", c.after)
		})
	}
}

func TestEditIsAReplacement(t *testing.T) {
	f := setup(t, nil)
	pieces := func(least, most int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.SampledFrom([]rune("ab汉汗\n")), least, most, -1)
	}
	rapid.Check(t, func(t *rapid.T) {
		old, replacement := pieces(1, 3).Draw(t, "old"), pieces(0, 4).Draw(t, "new")
		before := "\n" + pieces(0, 12).Draw(t, "head") + old + pieces(0, 12).Draw(t, "tail")
		if old == replacement {
			return
		}
		eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
		f.put("f", strings.ReplaceAll(before, "\n", eol))
		if result := f.Call("edit", args{"path": "f", "old": old, "new": replacement, "all": true}); result.IsError {
			t.Fatal(result.Text)
		}
		want := strings.ReplaceAll(strings.ReplaceAll(before, old, replacement), "\n", eol)
		if got := f.ok("read", args{"path": "f"}); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestEditReturnsADiff(t *testing.T) {
	f := setup(t, tree{"f": "a\r\nb\r\nc\r\n"})
	f.gives("edit", args{"path": "f", "old": "b", "new": "B"}, "--- f\n+++ f\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n")
}

func TestEditShowsCandidates(t *testing.T) {
	const content = "x := total(a)\n\ny := total(b)\naaa\n"
	f := setup(t, tree{"f": content})
	f.refuses("edit", args{"path": "f", "old": "total", "new": "sum"}, "2 times", "line 1: x := total(a)", "line 3: y := total(b)")
	f.refuses("edit", args{"path": "f", "old": "aa", "new": "b"}, "2 times")
	f.refuses("edit", args{"path": "f", "old": "y  :=  total(b)", "new": ""}, "nearest text:\nline 3: y := total(b)")
	f.refuses("edit", args{"path": "f", "old": "unrelated", "new": ""}, "nor anything like it")
	f.refuses("edit", args{"path": "f", "old": "x", "new": "x"}, "the same")
	f.holds("f", content)
}

func TestConcurrentEditsAllHold(t *testing.T) {
	f := setup(t, tree{"f": numbered(1, 8)})
	var editors sync.WaitGroup
	for n := range 8 {
		editors.Go(func() { f.Call("edit", args{"path": "f", "old": fmt.Sprint("line ", n+1), "new": "done"}) })
	}
	editors.Wait()
	f.holds("f", strings.Repeat("done\n", 8))
}

func TestWriteMoveDelete(t *testing.T) {
	f := setup(t, tree{"taken": "old"})
	f.gives("write", args{"path": "a/b/c.txt", "content": "one"}, "Created a/b/c.txt (3 B).")
	f.gives("write", args{"path": "a/b/c.txt", "content": "three"}, "Replaced a/b/c.txt (5 B, was 3 B).")
	f.gives("move", args{"from": "a/b", "to": "x/y"}, "Moved a/b to x/y.")
	f.refuses("write", args{"path": "x", "content": ""}, "is a folder")
	f.refuses("move", args{"from": "taken", "to": "x"}, "never replaced")
	f.refuses("move", args{"from": "x", "to": "x/y/z"}, "into itself")
	f.refuses("move", args{"from": "taken", "to": "taken"}, "itself")
	f.refuses("move", args{"from": "absent", "to": "taken"}, "absent does not exist")
	f.refuses("delete", args{"path": "x"}, "not empty")
	f.refuses("delete", args{"path": "."}, "allowed folders")
	mentions(t, f.ok("move", args{"from": "x/y/c.txt", "to": "taken"}), "replacing")
	f.holds("taken", "three")
	f.ok("delete", args{"path": "x/y"})
	f.gives("list", args{"path": ".", "depth": 9}, "a/\ntaken\nx/\n")
}

func TestOnlyReplacingIsDestructive(t *testing.T) {
	f := setup(t, tree{"a": "a", "b": "b"})
	for name, in := range map[string]func(target string) args{
		"write": func(target string) args { return args{"path": target, "content": "x"} },
		"move":  func(target string) args { return args{"from": "a", "to": target} },
	} {
		for target, want := range map[string]tool.Class{"new": tool.Write, "b": tool.Destructive} {
			if got := f.server.Preview(t.Context(), name, rawjson.Of(in(target))).Class; got != want {
				t.Errorf("%s onto %s is %s, want %s", name, target, got, want)
			}
		}
		// As when b appears between the preview and the call.
		texts, _ := f.handle(tool.Request{Name: name, Allowed: tool.Write}, in("b"))
		mentions(t, texts[0], "nothing was changed")
	}
	f.holds("a", "a")
	f.holds("b", "b")
}
