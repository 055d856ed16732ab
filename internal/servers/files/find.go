package files

import (
	"cmp"
	"context"
	"io/fs"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/patchbay/patchbay/internal/confine"
)

const defaultFound = 1000

type findArgs struct {
	Pattern string `json:"pattern" min:"1" jsonschema:"a name at any depth, as in *.go or *report*, or a path, as in src/**/*.{js,ts}"`
	Path    string `json:"path,omitempty" jsonschema:"folder to look in"`
	Ignored bool   `json:"ignored,omitempty" jsonschema:"include what Git ignores"`
	Limit   int    `json:"limit,omitempty" min:"0" max:"100000" jsonschema:"most paths to return"`
}

func (f *server) find(ctx context.Context, in findArgs) (string, error) {
	matches, err := nameMatcher(in.Pattern)
	if err != nil {
		return "", err
	}
	dir, err := f.space.Resolve(in.Path)
	if err != nil {
		return "", err
	}
	found := &results{limit: cmp.Or(in.Limit, defaultFound)}
	err = found.walk(ctx, dir, confine.WalkOptions{Ignored: in.Ignored}, func(e *confine.Entry) {
		if matches(e.Rel) {
			found.add(item{path: e.Rel, text: shown(e.String()) + mark(e.Type)})
		}
	})
	none := "[No match. A glob matches a whole name, as in *report*, or a path from the folder, as in src/**/*.go." + ignoredHint(in.Ignored) + "]"
	return found.render(none, "Narrow the pattern or path, or raise limit."), err
}

func ignoredHint(ignored bool) string {
	if ignored {
		return ""
	}
	return " Set ignored to include what Git ignores."
}

// nameMatcher matches relative paths against a glob, in either Unicode normal
// form, and in any letter case unless the glob has a capital.
func nameMatcher(pattern string) (func(rel string) bool, error) {
	pattern = strings.TrimSuffix(norm.NFC.String(pattern), "/")
	if strings.Contains(pattern, "/") { // paths get a leading slash, so that ./*.go stays a path
		pattern = "/" + strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	}
	glob, err := confine.NewGlob(pattern)
	anyCase := pattern == strings.ToLower(pattern)
	return func(rel string) bool {
		if strings.HasPrefix(pattern, "/") {
			rel = "/" + rel
		} else {
			rel = rel[strings.LastIndexByte(rel, '/')+1:]
		}
		if rel = norm.NFC.String(rel); anyCase {
			rel = strings.ToLower(rel)
		}
		return glob.Match(rel)
	}, err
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
