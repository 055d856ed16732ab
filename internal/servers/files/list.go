package files

import (
	"context"
	"strings"

	"github.com/patchbay/patchbay/internal/confine"
)

const maxListed = 10_000

type listArgs struct {
	Path  string `json:"path,omitempty" jsonschema:"default: the first allowed folder"`
	Depth int    `json:"depth,omitempty" min:"0" jsonschema:"levels to show, default 1; above 1, what Git ignores is left out"`
}

func (f *server) list(ctx context.Context, in listArgs) (string, error) {
	dir, err := f.space.Resolve(in.Path)
	if err != nil {
		return "", err
	}
	found := &results{limit: maxListed}
	err = found.walk(ctx, dir, confine.WalkOptions{Depth: max(in.Depth, 1), Ignored: in.Depth <= 1}, func(e *confine.Entry) {
		found.add(item{path: e.Rel, text: shown(e.Rel) + mark(e.Type)})
	})
	if err != nil {
		return "", err
	}
	listing := found.render("[There is nothing to list.]", "List a subfolder, or use find.")
	if in.Path == "" {
		listing = "[Allowed folders: " + strings.Join(f.space.Roots(), ", ") + "]\n" + listing
	}
	return listing, nil
}
