package confine

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSortedIsTheOrderOfNames(t *testing.T) {
	part := rapid.StringOfN(rapid.SampledFrom([]rune("ab\x01汉")), 0, 7, -1)
	rapid.Check(t, func(t *rapid.T) {
		common := part.Draw(t, "common")
		var children []Child
		var want, got []string
		for _, rest := range rapid.SliceOf(part).Draw(t, "rests") {
			children, want = append(children, Child{Name: common + rest}), append(want, common+rest)
		}
		for _, c := range sorted(children) {
			got = append(got, c.Name)
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
