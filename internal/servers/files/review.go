package files

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/patchbay/patchbay/internal/confine"
)

const (
	maxReviewBytes = 100 << 10
	reviewDepth    = 4

	reviewBrief = "Look first for wrong results, lost data and security faults, then for unhandled errors, missing tests and code that is hard to follow. " +
		"Give each finding its file and line, what goes wrong and a fix, with the most serious first. If you find nothing, say so. Change no file."
)

type reviewArgs struct {
	Path  string `json:"path" jsonschema:"file or folder to review"`
	Focus string `json:"focus,omitempty" jsonschema:"what to look at most closely"`
}

func (f *server) review(ctx context.Context, in reviewArgs) (string, error) {
	intro, material, err := f.reviewMaterial(ctx, in.Path)
	if err != nil {
		return "", err
	}
	request := fmt.Sprintf("Review the code in %s. %s", in.Path, reviewBrief)
	if in.Focus != "" {
		request += "\n\nLook most closely at: " + in.Focus
	}
	fence := "```"
	for strings.Contains(material, fence) {
		fence += fence
	}
	return fmt.Sprintf("%s\n\n%s\n\n%s\n%s\n%s\n", request, intro, fence, strings.TrimSuffix(material, "\n"), fence), nil
}

// reviewMaterial returns a file's text or a folder's tree, and a sentence to put before it.
func (f *server) reviewMaterial(ctx context.Context, path string) (intro, material string, err error) {
	src, err := f.open(path, "")
	if errors.Is(err, confine.ErrFolder) {
		material, err = f.list(ctx, listArgs{Path: path, Depth: reviewDepth})
		return "The folder holds these files. Read those that matter with the file tools.", material, err
	} else if err != nil {
		return "", "", err
	}
	defer src.file.Close()
	p, err := src.page(ctx, readArgs{}, maxReviewBytes, maxReviewBytes)
	if p.next != nil {
		return "The file starts as below. " + p.note(readArgs{}, src.info.Size()), p.text, err
	}
	return "This is the file.", p.text, err
}
