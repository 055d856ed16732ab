package files_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/testpeer"
)

func TestListAndFind(t *testing.T) {
	f := setup(t, tree{".gitignore": "build/\n", "README.md": "", "build/out.go": "", "main.go": "", "src/a/Reader.go": "", "src/b.ts": ""})
	f.gives("list", args{"path": "."}, ".gitignore\nREADME.md\nbuild/\nmain.go\nsrc/\n")
	f.gives("list", args{"path": ".", "depth": 2}, ".gitignore\nREADME.md\nmain.go\nsrc/\nsrc/a/\nsrc/b.ts\n")
	f.refuses("list", args{"path": "main.go"}, "not a folder")
	for pattern, want := range map[string]string{
		"*.go":             "main.go\nsrc/a/Reader.go\n",
		"./*.go":           "main.go\n",
		"**/*.go":          "main.go\nsrc/a/Reader.go\n",
		"src/**/*.{go,ts}": "src/a/Reader.go\nsrc/b.ts\n",
		"read*":            "README.md\nsrc/a/Reader.go\n",
		"Read*":            "src/a/Reader.go\n",
		"a/":               "src/a/\n",
	} {
		f.gives("find", args{"pattern": pattern}, want)
	}
	f.gives("find", args{"pattern": "out.go", "ignored": true}, "build/out.go\n")
	f.gives("find", args{"pattern": "*.go", "path": "src"}, "src/a/Reader.go\n")
	f.refuses("find", args{"pattern": "[a"}, "not a glob")
}

func TestALimitKeepsTheFirstInOrder(t *testing.T) {
	content := tree{}
	for i := range 200 {
		content[fmt.Sprintf("d%d/f%03d", i%10, i)] = "x\nx\n"
	}
	f := setup(t, content)
	mentions(t, f.ok("find", args{"pattern": "f*", "limit": 2}), "d0/f000\nd0/f010\n[These are the first 2,")
	mentions(t, f.ok("search", args{"pattern": "x", "limit": 3}), "d0/f000:1:x\nd0/f000:2:x\nd0/f010:1:x\n[These are the first 3,")
}

func TestIgnoresWhatGitDoes(t *testing.T) {
	content := tree{
		".gitignore":     "\uFEFF*.log\r\n!keep.log\r\n/top\r\nbuild/\r\n# note\r\n\\#hash\r\ndoc/*.html\r\n**/gen/**\r\n{a,b}\r\nspace  \r\nv[0-9]\r\n",
		"sub/.gitignore": "!a.log\n/only\n",
	}
	for name := range strings.FieldsSeq(`a.log keep.log top sub/top build/x sub/build #hash doc/a.html doc/x/a.html sub/doc/a.html
		sub/gen/x a {a,b} space v1 vx sub/a.log sub/b.log sub/only sub/deep/only`) {
		content[name] = ""
	}
	f := setup(t, content)
	git := func(args ...string) string {
		cmd := exec.Command(testpeer.Program(t, "git"), args...)
		cmd.Dir, cmd.Env = f.root, []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		must(t, err)
		return string(out)
	}
	git("init")
	f.put(".git/info/exclude", "vx\n")
	for _, dir := range []string{".", "sub"} {
		got := slices.DeleteFunc(strings.Fields(f.ok("find", args{"pattern": "*", "path": dir})), func(s string) bool { return strings.HasSuffix(s, "/") })
		if want := strings.Fields(git("ls-files", "--others", "--exclude-standard", dir)); !slices.Equal(got, want) {
			t.Errorf("in %s got %q, and Git %q", dir, got, want)
		}
	}
}

func TestSearch(t *testing.T) {
	f := setup(t, tree{
		".gitignore": "skipped\n", "skipped": "line 3", "binary": "line 3\x00",
		"a.txt": numbered(1, 9), "b.go": "f(x.y)\r\nLINE 3\r\n",
		"wide":     strings.Repeat("汉", 9000) + "needle" + strings.Repeat("汉", 9000),
		"boundary": strings.Repeat("\n", 64<<10-3) + "straddles\n",
	})
	f.gives("search", args{"pattern": "line 3"}, "a.txt:3:line 3\n")
	f.gives("search", args{"pattern": "line 3", "ignored": true}, "a.txt:3:line 3\nskipped:1:line 3\n")
	f.gives("search", args{"pattern": "line 3", "ignore_case": true, "glob": "*.go"}, "b.go:2:LINE 3\n")
	f.gives("search", args{"pattern": "(x.y"}, "b.go:1:f(x.y)\n")
	f.gives("search", args{"pattern": `^f.*\)$`, "regex": true}, "b.go:1:f(x.y)\n")
	f.gives("search", args{"pattern": "straddles"}, "boundary:65534:straddles\n")
	f.gives("search", args{"pattern": "e [249]", "regex": true, "context": 1, "path": "a.txt"},
		"a.txt-1-line 1\na.txt:2:line 2\na.txt-3-line 3\na.txt:4:line 4\na.txt-5-line 5\na.txt-8-line 8\na.txt:9:line 9\n")
	if got := f.ok("search", args{"pattern": "needle"}); !regexp.MustCompile(`^wide:1:…汉+needle汉+…\n$`).MatchString(got) || len(got) > 500 {
		t.Errorf("a long line gave %q", got)
	}
	mentions(t, f.ok("search", args{"pattern": "a|b"}), "set regex")
	f.refuses("search", args{"pattern": "(?<=a)", "regex": true}, "RE2")
	f.refuses("search", args{"pattern": "a\nb"}, "line break")
}

// The literals that rule lines out must never rule out a match.
func TestSearchAgreesWithRegexp(t *testing.T) {
	f := setup(t, nil)
	atoms := rapid.SampledFrom([]string{"a", "B", "ab", "é", "k", ".", "(a|bk)", "(é|)", "b?", "a*", "(ab)+", "[aB]", "^", "$", "|", "(?i:b)", "a{0}"})
	rapid.Check(t, func(t *rapid.T) {
		expr := strings.Join(rapid.SliceOfN(atoms, 1, 4).Draw(t, "pattern"), "")
		anyCase := rapid.Bool().Draw(t, "anyCase")
		re := regexp.MustCompile(map[bool]string{true: "(?i)"}[anyCase] + expr)
		lines := rapid.SliceOfN(rapid.StringOfN(rapid.SampledFrom([]rune("aAbBéÉkK")), 0, 6, -1), 1, 6).Draw(t, "lines")
		f.put("f", strings.Join(lines, "\n")+"\n")
		var want strings.Builder
		for i, line := range lines {
			if re.MatchString(line) {
				fmt.Fprintf(&want, "f:%d:%s\n", i+1, line)
			}
		}
		got, _, _ := strings.Cut(f.ok("search", args{"pattern": expr, "regex": true, "ignore_case": anyCase}), "[No match")
		if got != want.String() {
			t.Fatalf("got %q, want %q", got, want.String())
		}
	})
}
