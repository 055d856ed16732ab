package catalog

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestPublicNamesAreValidAndUnique(t *testing.T) {
	random, valid := rand.New(rand.NewPCG(7, 8)), regexp.MustCompile(`^[\w-]{1,50}$`)
	parts := []string{"a", "b", "_", ".", " ", "查", "询", strings.Repeat("long", 12)}
	draw := func() string { return parts[random.IntN(len(parts))] + parts[random.IntN(len(parts))] }
	for range 300 {
		var claims []claim
		for range 30 {
			server := draw()
			if c := (claim{server, []string{server, ""}[random.IntN(2)], draw()}); !slices.Contains(claims, c) {
				claims = append(claims, c)
			}
		}
		names := publicNames(claims)
		for i, name := range names {
			if !valid.MatchString(name) || slices.Index(names, name) != i || !MayName(claims[i].prefix, name) {
				t.Fatalf("%q is called %q", claims[i], name)
			}
		}
	}
}

func TestANewToolDoesNotRenameTheOthers(t *testing.T) {
	claims := []claim{{"s", "s", "查询"}, {"s", "s", "a_b"}, {"s", "s", strings.Repeat("x", 100)}}
	more := append([]claim{{"s", "s", "删除"}, {"s", "s", "a.b"}, {"s", "s", strings.Repeat("x", 101)}}, claims...)
	if before, after := publicNames(claims), publicNames(more)[3:]; !slices.Equal(before, after) {
		t.Errorf("%q became %q", before, after)
	}
}
