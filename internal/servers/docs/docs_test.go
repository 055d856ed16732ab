package docs

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/servers/docs/passage"
)

func office(tb testing.TB) *library {
	return newLibrary(tb,
		"hr/travel.md", "# Travel\n## Hotels\nThe limit is 600 a night.\n## Flights\nBook economy, and a hotel near the airport.",
		"hr/leave.html", "<h1>Leave</h1>\n<p>Staff have twenty days of holiday.",
		"parking.txt", "Cars go behind the building.",
		"制度/差旅.md", "# 差旅制度\n## 住宿标准\n一线城市每晚不超过六百元。\n## 餐饮补贴\n出差期间每天一百二十元，无需发票。\n## 交通\n高铁二等座，ＶＩＰ休息室不予报销。",
		"main.go", "package hotels")
}

func TestDefinitions(t *testing.T) {
	l := office(t)
	l.client.Snapshot("testdata/tools.json")
	if _, err := os.Stat(l.opts.CacheDir); err == nil {
		t.Error("listing tools made the cache")
	}
}

func TestRanking(t *testing.T) {
	l := office(t)
	l.search("What is our hotel limit?", "[1] hr/travel.md, line 3: Travel > Hotels\nThe limit is 600 a night.\n\n[2] hr/travel.md, line 5", "![3]", "!Note", "!Not searched")
	l.search("HOLIDAYS", "[1] hr/leave.html, line 2: Leave\n")
	l.search("parking", "[1] parking.txt, line 1\nCars")
	l.search("出差住宿标准是多少？", "[1] 制度/差旅.md, line 3: 差旅制度 > 住宿标准")
	l.search("吃饭补贴要发票吗", "[1] 制度/差旅.md, line 5")
	l.search("vip", "[1] 制度/差旅.md, line 7")
	l.search(`body:"economy* NEAR( -`, "[1] hr/travel.md, line 5")
	l.search("zebra", "No passage matches in 4 documents")
	l.search("?", "No passage matches")
	l.check(l.client.Call("search", `{"query":"hotel","limit":1}`).Text, "[1]", "![2]")
}

// An index holds terms, so it is wrong once they change.
func TestFormatFollowsTerms(t *testing.T) {
	if got := (termCache{}).of("The Café's policies: getURL 报销"); got != "cafe polici get url geturl 报 报销 销 " || indexFormat != 1 {
		t.Errorf("the terms are now %q. Raise indexFormat, and correct this test", got)
	}
}

func TestEditThatKeepsSizeAndTime(t *testing.T) {
	l := newLibrary(t)
	for _, content := range []string{"limit 500", "limit 600"} {
		l.write("a.md", content)
		l.must(os.Chtimes(l.path("a.md"), time.Time{}, time.Now().Truncate(time.Second)))
		l.search("limit", content, "![2]")
	}
}

// The stamp is trusted only for a file that has been still for a while, and then it must be.
func TestSettledFiles(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, "a.md", "limit 500", "b.md", "limit 700", "bad.docx", "x")
	for !stampOf(l.path("bad.docx")).settled() {
		time.Sleep(100 * time.Millisecond)
	}
	l.search("limit", "limit 500")
	file := l.indexFile()
	before := stampOf(file)
	l.restart().search("limit", "limit 500", "bad.docx: it is damaged")
	if stampOf(file) != before {
		t.Error("a search of unchanged files wrote to the index")
	}
	l.write("a.md", "limit 600")
	l.search("limit", "limit 600", "limit 700", "!500")
}

func (l *library) indexFile() string {
	files, _ := filepath.Glob(filepath.Join(l.opts.CacheDir, "*.db"))
	if len(files) != 1 {
		l.tb.Fatalf("the cache holds %q", files)
	}
	return files[0]
}

// After any writes, moves and deletions, two servers on one index find exactly the files that hold a word.
func TestSearchSeesEveryChange(t *testing.T) {
	l := newLibrary(t)
	servers := rapid.SampledFrom([]*library{l, l.restart()})
	names, words := rapid.SampledFrom([]string{"1.md", "2.txt", "3.html"}), rapid.SampledFrom([]string{"apple", "mango", "梨"})
	source := regexp.MustCompile(`(?m)^\[\d\] (.*), line`)
	files := map[string]string{}
	rapid.Check(t, func(t *rapid.T) {
		for range rapid.IntRange(1, 3).Draw(t, "changes") {
			name, to := names.Draw(t, "name"), names.Draw(t, "to")
			word, exists := files[name]
			delete(files, name)
			switch change := rapid.IntRange(0, 2).Draw(t, "change"); {
			case !exists || change == 0:
				files[name] = words.Draw(t, "word")
				l.write(name, files[name])
			case change == 1:
				l.must(os.Remove(l.path(name)))
			default:
				l.must(os.Rename(l.path(name), l.path(to)))
				files[to] = word
			}
		}
		word := words.Draw(t, "query")
		result := servers.Draw(t, "server").client.Call("search", map[string]string{"query": word})
		got := map[string]string{}
		for _, match := range source.FindAllStringSubmatch(result.Text, -1) {
			got[match[1]] += word
		}
		want := maps.Clone(files)
		maps.DeleteFunc(want, func(_, w string) bool { return w != word })
		if result.IsError || !maps.Equal(got, want) {
			t.Fatalf("with %v, %s gives:\n%s", files, word, result.Text)
		}
	})
}

func TestServersShareANewIndex(t *testing.T) {
	l := office(t)
	var searches sync.WaitGroup
	for _, server := range slices.Repeat([]*library{l, l.restart(), l.restart()}, 2) {
		searches.Go(func() { server.search("economy", "[1] hr/travel.md", "![2]") })
	}
	searches.Wait()
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	l := newLibrary(t, "good.md", "budget", "a.txt", "caf\xe9", "b.doc", "", "c.md", "", "~$lock.docx", "")
	l.must(os.Truncate(l.path("c.md"), passage.MaxBytes+1))
	for range 2 {
		l.search("budget", "[1] good.md", "a.txt: it is not UTF-8", "b.doc: .doc files cannot be read", "c.md: it is larger than 64 MiB", "!lock")
	}
	l.write("a.txt", "café")
	l.search("cafe", "[1] a.txt", "!UTF-8")
	for i := range 5 {
		l.write(fmt.Sprintf("d%d.docx", i), "")
	}
	l.search("budget", "and 2 more", "!d4.docx")
	l.check(l.client.Call("search", `{"query":"budget","unread":true}`).Text, "d4.docx: it is damaged", "!more")
}

func TestConfinement(t *testing.T) {
	outside := newLibrary(t, "pay.md", "salary outside")
	l := newLibrary(t, "open.md", "salary bands", "board/pay.md", "salary board", "state/a.md", "salary state", ".ssh/a.txt", "salary keys",
		"node_modules/a.md", "salary module", ".gitignore", "*.md")
	l.search("salary", "salary bands", "salary board", "!salary keys", "!salary module")
	l.opts.Hide, l.opts.Private = []string{"board"}, []string{l.path("state")}
	l = l.restart()
	l.search("salary", "salary bands", "![2]", "!board", "!state")
	for name, target := range map[string]string{"out.md": outside.path("pay.md"), "shelf": outside.root, "peek.md": "board/pay.md", "twin.md": "open.md", "lost.md": "none.md"} {
		if err := os.Symlink(target, l.path(name)); err != nil {
			t.Skip(err)
		}
	}
	l.search("salary", "[1] open.md", "![2]", "out.md is outside the allowed", "shelf is outside the allowed", "peek.md", "none.md does not exist")
}

func TestRoots(t *testing.T) {
	l, second := newLibrary(t), newLibrary(t, "b.md", "budget two")
	l.search("budget", "There are no Markdown")
	l.write("sub/a.md", "budget one")
	l.opts.Roots = []string{l.root, l.path("sub"), second.root, second.root + "-absent"}
	l.restart().search("budget", "] sub/a.md", "b.md, line 1", "![3]", "-absent does not exist")
	l.opts.Roots = l.opts.Roots[3:]
	l.restart().search("budget", "Error: ", "correct `roots`")
}

func TestDamageToAnyPageOfTheIndexIsMended(t *testing.T) {
	const pageBytes = 4096
	l := newLibrary(t)
	l.write("a.md", "Fly economy.")
	l.search("economy", "[1] a.md")
	whole, err := os.ReadFile(l.indexFile())
	l.must(err)
	for start := 0; start < len(whole); start += pageBytes {
		damaged := slices.Clone(whole)
		clear(damaged[start : start+pageBytes])
		l.must(os.WriteFile(l.indexFile(), damaged, 0o600))
		l.search("economy", "[1] a.md")
	}
}

func TestCacheIsMadeAgain(t *testing.T) {
	l := office(t)
	l.search("economy", "[1]")
	l.must(os.WriteFile(l.indexFile(), []byte(strings.Repeat("damaged ", 999)), 0o600))
	l.search("economy", "[1]")
	l.must(os.RemoveAll(l.opts.CacheDir))
	l.search("economy", "[1]")
	l.opts.CacheDir = l.path("main.go")
	l.restart().search("economy", "Error: the index", "writable")
}
