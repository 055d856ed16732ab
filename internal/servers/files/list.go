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
	opts := confine.WalkOptions{Depth: max(in.Depth, 1), Ignored: in.Depth <= 1, Unreadable: found.skip}
	err = dir.Walk(ctx, opts, func(e *confine.Entry) error {
		if found.tooLate(e.Rel) {
			return fs.SkipDir
		}
		found.add(item{path: e.Rel, text: shown(e.Rel) + mark(e.Type)})
		return nil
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

// mark returns what follows a name to show its type, as in ls -F.
func mark(kind fs.FileMode) string {
	switch {
	case kind.IsDir():
		return "/"
	case kind&fs.ModeSymlink != 0:
		return "@"
	}
	return ""
}
