package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v93/github"

	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

const wholeDiff = "*"

func (g *server) files(ctx context.Context, in numberArgs) func(gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
	return func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return g.api.PullRequests.ListFiles(ctx, in.Owner, in.Repo, in.Number, &page)
	}
}

func fileLine(f *gh.CommitFile) string {
	return line(f.GetFilename(), f.GetStatus(), fact("was", f.GetPreviousFilename()), fmt.Sprintf("+%d -%d", f.GetAdditions(), f.GetDeletions()))
}

func (g *server) diff(ctx context.Context, in pullArgs) (string, error) {
	if in.Diff == wholeDiff {
		diff, _, err := g.api.PullRequests.GetRaw(ctx, in.Owner, in.Repo, in.Number, gh.RawOptions{Type: gh.Diff})
		// GitHub refuses a large diff as a whole, but still gives it file by file.
		if !hasStatus(err, http.StatusNotAcceptable) && !hasStatus(err, http.StatusUnprocessableEntity) {
			return cmp.Or(diff, "The pull request changes nothing."), err
		}
	}
	files, whole, err := collect(maxPages, g.files(ctx, in.numberArgs))
	if err != nil {
		return "", err
	}
	if in.Diff == wholeDiff {
		cut := !whole || len(files) == maxPages*fullPage
		return join(files, "", patch) + flag(fmt.Sprintf("GitHub lists no more than these %d files.", len(files)), cut), nil
	}
	var names []string
	for _, f := range files {
		if f.GetFilename() == in.Diff {
			return patch(f), nil
		}
		names = append(names, f.GetFilename())
	}
	return "", &tool.Error{
		What: fmt.Sprintf("%q is not among the files of pull request #%d", in.Diff, in.Number),
		Next: "Call without diff to list them, or with diff=* for all changes." + text.Suggest(in.Diff, names),
	}
}

func patch(f *gh.CommitFile) string {
	return "## " + fileLine(f) + cmp.Or(f.GetPatch(),
		"GitHub gives no patch for this file: it is binary, too large, or has no changed lines. Use read_file at the head and the base.") + "\n"
}
