package files

import (
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func TestADiffInPassagesIsThatOfTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"a", "b\n", "a\n", "\n", "x\r\n", "1\n2\n3\n", "1\n2\n3\n4\n5\n6\n7\n"})
		content := strings.Join(rapid.SliceOfN(pieces, 1, 60).Draw(t, "content"), "")
		edits, err := plan(content, editArgs{Old: pieces.Draw(t, "old"), New: rapid.SampledFrom([]string{"", "c", "c\n", "c\nd\n"}).Draw(t, "new"), All: true})
		if err != nil {
			return
		}
		want, _ := udiff.ToUnified("f", "f", content, edits, contextLines)
		if got, err := showEdits("f", content, edits); err != nil || got != toLF(want) {
			t.Fatalf("got %v and\n%s\nwant\n%s", err, got, want)
		}
	})
}
