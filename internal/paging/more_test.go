package paging

import (
	"strings"
	"testing"
)

func TestFindIgnoresCaseAndKeepsOffsets(t *testing.T) {
	// The small forms of İ and Ⱥ have other lengths, which must not move what follows them.
	const text = "İȺ 汉字\nThe END\nÉTÉ été\n"
	for wanted, want := range map[string]string{
		"the end": "6: The END\n[",
		"Été É":   "14: ÉTÉ été\n[",
		"Ⱥ 汉":     "0: İȺ 汉字\n[",
		"winter":  `"winter" does not occur`,
	} {
		if got := find(text, MoreArgs{Find: wanted}, limit{chars: 1000}); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", wanted, got, want)
		}
	}
}
