package paging

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/store"
)

func newPager(t *testing.T) *Pager {
	p := &Pager{Store: store.At(filepath.Join(t.TempDir(), "store.db"))}
	t.Cleanup(func() { _ = p.Store.Close() })
	return p
}

func page(t *testing.T, p *Pager, req *call.Request, result call.Result) call.Result {
	result, err := p.Page(call.HandlerFunc(func(context.Context, *call.Request) (call.Result, error) { return result, nil })).Handle(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

var readOn = regexp.MustCompile(`"ref":"(\w+)","offset":(\d+)`)

func TestPagesJoinedEqualTheWhole(t *testing.T) {
	p, random := newPager(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "word ", "汉", "😀", "\n", "\r\n", "\"", "\x00", strings.Repeat("x", 300)}
	for round := range 60 {
		size, chars := 1+random.IntN(300), 20+random.IntN(1000)
		if round%20 == 0 { // several stored chunks
			size, chars = 20_000, 50_000
		}
		var whole strings.Builder
		for range size {
			whole.WriteString(pieces[random.IntN(len(pieces))])
		}
		req := &call.Request{Caller: &call.Caller{PageBytes: random.IntN(2) * (footerBytes + chars)}, Target: &call.Target{PageChars: chars}}
		joined := ""
		for result := page(t, p, req, call.Content(call.TextBlock(whole.String()))); ; {
			blocks := rawjson.AsArray(result.Get("content"))
			text := rawjson.AsObject(blocks[0]).Text("text")
			if joined += text; utf8.RuneCountInString(text) > chars || req.Caller.PageBytes > 0 && len(call.Text(result)) > req.Caller.PageBytes {
				t.Fatalf("round %d: a page of %d bytes is over the limit", round, len(text))
			}
			next := readOn.FindStringSubmatch(call.Text(result))
			if next == nil {
				break
			}
			offset, _ := strconv.Atoi(next[2])
			var err error
			if result, err = p.More(t.Context(), req, MoreArgs{Ref: next[1], Offset: offset}); err != nil {
				t.Fatal(err)
			}
		}
		if joined != whole.String() {
			t.Fatalf("round %d: the pages have %d bytes, and the whole %d", round, len(joined), whole.Len())
		}
	}
}

func TestWhatPagingKeepsAndDrops(t *testing.T) {
	p := newPager(t)
	req := &call.Request{Caller: &call.Caller{}, Target: &call.Target{PageChars: 10}}
	image := rawjson.Value(`{"type":"image","data":"` + strings.Repeat("A", 400) + `"}`)
	short := call.Content(call.TextBlock("ten 汉 char"), image).With("structuredContent", rawjson.Value(`{"a":1}`))
	if got := page(t, p, req, short); string(got.Value()) != string(short.Value()) {
		t.Errorf("a result within the limit became %s", got.Value())
	}
	long := page(t, p, req, short.With("content", rawjson.Array(call.TextBlock("one two\nthree four"), image)))
	if _, others := call.Split(long); long.Has("structuredContent") || len(others) != 1 || !strings.HasPrefix(call.Text(long), "one two\n\n[") {
		t.Errorf("a long result became %s", long.Value())
	}
	req.Caller = new(call.Caller)
	req.Caller.User = "other"
	if _, err := p.More(t.Context(), req, MoreArgs{Ref: readOn.FindStringSubmatch(call.Text(long))[1]}); err == nil {
		t.Error("another user read the page")
	}
}
