package files_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/tool"
)

func numbered(from, to int) string {
	var b strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&b, "line %d\n", n)
	}
	return b.String()
}

func TestReadLineRanges(t *testing.T) {
	f := setup(t, tree{"short": "a\nb\nc", "long": numbered(1, 20000), "open": numbered(1, 20000) + "end", "empty": "", "mac": "a\rb\rc\r"})
	for _, c := range []struct {
		path          string
		offset, limit int
		want          string
	}{
		{"short", 0, 0, "a\nb\nc"},
		{"short", 2, 1, "b\n"},
		{"short", 3, 9, "c"},
		{"short", -2, 0, "b\nc"},
		{"short", -9, 0, "a\nb\nc"},
		{"long", 15000, 2, numbered(15000, 15001)},
		{"long", -3, 0, numbered(19998, 20000)},
		{"long", -3, 1, numbered(19998, 19998)},
		{"long", -19000, 0, numbered(1001, 20000)},
		{"open", -2, 0, "line 20000\nend"},
		{"empty", 0, 0, ""},
	} {
		f.gives("read", args{"path": c.path, "offset": c.offset, "limit": c.limit}, c.want)
	}
	f.refuses("read", args{"path": "short", "offset": 4}, "has 3 lines")
	f.refuses("read", args{"path": "short", "column": 3}, "no column 3")
	f.refuses("read", args{"path": "mac", "offset": 2}, "CR alone")
	f.refuses("read", args{"path": "shrot"}, "does not exist", "short")
	f.refuses("read", args{"path": "."}, "is a folder")
	f.refuses("read", args{"path": "short/x"}, "not a folder")
	f.refuses("read", args{"path": "a\x00b"}, "not a path")
}

func TestPagesJoinedEqualTheWhole(t *testing.T) {
	f := setup(t, nil)
	next := regexp.MustCompile(`(offset|column)=(\d+)`)
	rapid.Check(t, func(t *rapid.T) {
		whole := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "汉", "😀", "é", "\n", "\r\n", "汉字😀汉字😀汉字"}), 0, 200).Draw(t, "text"), "")
		f.put("text", rapid.SampledFrom([]string{whole, "\uFEFF" + whole, utf16LE(whole)}).Draw(t, "stored"))
		req := tool.Request{Name: "read", PageChars: rapid.IntRange(8, 200).Draw(t, "chars"), PageBytes: rapid.SampledFrom([]int{0, 9, 31, 150}).Draw(t, "bytes")}
		var joined strings.Builder
		for in := (args{"path": "text"}); ; {
			blocks, isError := f.handle(req, in)
			page := blocks[0]
			if isError || strings.ContainsRune(page, utf8.RuneError) || utf8.RuneCountInString(page) > req.PageChars || req.PageBytes > 0 && len(page) > req.PageBytes {
				t.Fatalf("bad page %q", page)
			}
			if joined.WriteString(page); len(blocks) == 1 {
				break
			} else if page == "" {
				t.Fatal("an empty page has another after it")
			}
			in = args{"path": "text"}
			for _, m := range next.FindAllStringSubmatch(blocks[1], -1) {
				in[m[1]], _ = strconv.Atoi(m[2])
			}
		}
		if joined.String() != whole {
			t.Fatalf("the pages give %q", joined.String())
		}
	})
}

func TestImagesAndBinaries(t *testing.T) {
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	f := setup(t, tree{"shot.dat": picture.String(), "huge.png": picture.String() + strings.Repeat("\x00", 5<<20), "program": "\x7fELF\x00\x01", "late": numbered(1, 500) + "\x00"})
	got := f.Call("read", args{"path": "shot.dat"}).Binary
	if len(got) != 1 || got[0].MIMEType != "image/png" || !bytes.Equal(got[0].Data, picture.Bytes()) {
		t.Errorf("got %v, want the image", got)
	}
	f.refuses("read", args{"path": "huge.png"}, "over the limit")
	for _, path := range []string{"program", "late"} {
		f.refuses("read", args{"path": path}, "binary")
		f.refuses("edit", args{"path": path, "old": "1", "new": "2"}, "binary")
	}
}

func TestNamesInEitherNormalForm(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	f := setup(t, tree{decomposed + "/" + composed + ".txt": "menu"})
	other := composed + "/" + decomposed + ".txt"
	f.gives("read", args{"path": other}, "menu")
	f.gives("find", args{"pattern": other}, decomposed+"/"+composed+".txt\n")
	mentions(t, f.ok("write", args{"path": other, "content": "new"}), "Replaced")
	f.holds(decomposed+"/"+composed+".txt", "new")
}
