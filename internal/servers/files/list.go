package files

import (
	"context"
	"io/fs"
	"strings"

	"github.com/patchbay/patchbay/internal/confine"
)

const (
	maxListed = 10_000
	usualName = 16 // bytes

	nothingListed = "[There is nothing to list.]"
	listLess      = "List a subfolder, or use find."
)

type listArgs struct {
	Path  string `json:"path,omitempty" jsonschema:"default: the first allowed folder"`
	Depth int    `json:"depth,omitempty" min:"0" jsonschema:"levels to show, default 1; above 1, what Git ignores is left out"`
}

func (f *server) list(ctx context.Context, in listArgs) (string, error) {
	dir, err := f.space.Resolve(in.Path)
	if err != nil {
		return "", err
	}
	var listing string
	if in.Depth <= 1 {
		listing, err = listFolder(dir)
	} else {
		listing, err = listTree(ctx, dir, in.Depth)
	}
	if in.Path == "" {
		listing = "[Allowed folders: " + strings.Join(f.space.Roots(), ", ") + "]\n" + listing
	}
	return listing, err
}

// listFolder shows a folder's own entries, for which a walk would cost as much again.
func listFolder(dir confine.Path) (string, error) {
	children, err := dir.List()
	found := &results{limit: maxListed}
	if len(children) > maxListed {
		children, found.cutoff = children[:maxListed], children[maxListed].Name
	}
	var b strings.Builder
	b.Grow(len(children) * usualName)
	for _, c := range children {
		b.WriteString(shown(c.Name))
		b.WriteString(mark(c.Type))
		b.WriteByte('\n')
	}
	return found.conclude(&b, nothingListed, listLess), err
}

func listTree(ctx context.Context, dir confine.Path, depth int) (string, error) {
	found := &results{limit: maxListed}
	err := found.walk(ctx, dir, confine.WalkOptions{Depth: depth}, func(e *confine.Entry) { found.add(listed(e.Rel, e.Type)) })
	return found.render(nothingListed, listLess), err
}

func listed(path string, kind fs.FileMode) item {
	return item{path: path, text: shown(path) + mark(kind)}
}
