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
			if c := (claim{server, []string{server, ""}[random.IntN(2)], draw(), false}); !slices.Contains(claims, c) {
				claims = append(claims, c)
			}
		}
		names := publicNames(claims)
		for i, name := range names {
			if !valid.MatchString(name) || slices.Index(names, name) != i || !MayName(claims[i].prefix, name) {
				t.Fatalf("%v is called %q", claims[i], name)
			}
		}
	}
}

func TestANewToolDoesNotRenameTheOthers(t *testing.T) {
	of := func(name string) claim { return claim{server: "s", prefix: "s", name: name} }
	claims := []claim{of("查询"), of("a_b"), of(strings.Repeat("x", 100))}
	more := append([]claim{of("删除"), of("a.b"), of(strings.Repeat("x", 101))}, claims...)
	if before, after := publicNames(claims), publicNames(more)[3:]; !slices.Equal(before, after) {
		t.Errorf("%q became %q", before, after)
	}
}

// Rules for "*" do not cover the gateway's own tools, so a server must not pass for one.
func TestNoServerTakesTheNameOfAnOwnTool(t *testing.T) {
	if name := publicNames([]claim{{server: "s", name: "patchbay_more"}})[0]; name == "patchbay_more" {
		t.Error("it did")
	}
}
