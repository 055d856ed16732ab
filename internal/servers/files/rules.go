package files

import (
	"cmp"
	"context"
	"fmt"

	"github.com/patchbay/patchbay/internal/confine"
	"github.com/patchbay/patchbay/tool"
)

// effectAt tells rules what the path argument really names.
func (f *server) effectAt(path string) tool.Effect {
	p, err := f.space.Resolve(path)
	if err != nil {
		return tool.Effect{}
	}
	return effectOn(p)
}

func effectOn(p confine.Path) tool.Effect {
	return tool.Effect{Resolved: map[string][]string{"path": p.Spellings()}}
}

// withheld reports whether the rules keep this call from p.
func withheld(ctx context.Context, p confine.Path) bool {
	withholds := tool.Withheld(ctx)
	return withholds != nil && withholds("path", p.Spellings())
}

// checkRules refuses a move that would carry something across a rule on paths.
func checkRules(ctx context.Context, from, to confine.Path) error {
	check := func(p confine.Path) error {
		if withheld(ctx, p) {
			return fmt.Errorf("Nothing was moved, because a rule covers %s. Move only what lies outside it, or ask the user.", p)
		}
		return nil
	}
	if err := cmp.Or(check(from), check(to)); err != nil || tool.Withheld(ctx) == nil {
		return err
	}
	if info, err := from.Lstat(); err == nil && info.IsDir() {
		return from.Walk(ctx, confine.WalkOptions{Ignored: true}, func(e *confine.Entry) error { return check(e.Path) })
	}
	return nil
}
