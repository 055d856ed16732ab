package files

import (
	"context"
	"io/fs"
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
	if in.Depth <= 1 {
		err = found.addFolder(dir)
	} else {
		err = found.walk(ctx, dir, confine.WalkOptions{Depth: in.Depth}, func(e *confine.Entry) { found.add(listed(e.Rel, e.Type)) })
	}
	if err != nil {
		return "", err
	}
	listing := found.render("[There is nothing to list.]", "List a subfolder, or use find.")
	if in.Path == "" {
		listing = "[Allowed folders: " + strings.Join(f.space.Roots(), ", ") + "]\n" + listing
	}
	return listing, nil
}

// addFolder adds a folder's own entries, for which a walk would cost as much again.
func (r *results) addFolder(dir confine.Path) error {
	entries, err := dir.List()
	r.items = make([]item, len(entries))
	for i, d := range entries {
		r.items[i] = listed(d.Name(), d.Type())
	}
	return err
}

func listed(path string, kind fs.FileMode) item {
	return item{path: path, text: shown(path) + mark(kind)}
}
