package github

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v93/github"

	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

const (
	maxFileSize   = 10 << 20
	maxFolderSize = 1000 // GitHub's limit, which it applies in silence
)

func (g *server) listRepos(ctx context.Context, in paged) (string, error) {
	get := func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		return g.api.Repositories.ListByAuthenticatedUser(ctx, &gh.RepositoryListByAuthenticatedUserOptions{Sort: "pushed", ListOptions: page})
	}
	if g.scope == nil {
		repos, resp, err := get(in.options(fullPage))
		if err != nil {
			return "", err
		}
		return lines(repos, repoLine, resp), nil
	}
	// The few in scope may be anywhere in the list, so they come as one page.
	repos, whole, err := collect(maxPages, get)
	if err != nil {
		return "", err
	}
	repos = slices.DeleteFunc(repos, func(r *gh.Repository) bool { return !g.scope.allows(parseRepo(r.GetFullName())) })
	return fmt.Sprintf("Allowed: %s. Yours among them%s:\n%s", join(g.scope, ", ", repo.String),
		flag(", less the longest unused", !whole), cmp.Or(join(repos, "", repoLine), "None.")), nil
}

func repoLine(r *gh.Repository) string {
	return line(r.GetFullName(), cmp.Or(flag("private", r.GetPrivate()), "public"), flag("fork", r.GetFork()), flag("archived", r.GetArchived()),
		r.GetLanguage(), text.Count(r.GetStargazersCount(), "star"), fact("pushed", day(r.GetPushedAt())), r.GetDescription())
}

type pathArgs struct {
	repo
	Path string `json:"path,omitempty" jsonschema:"from the root"`
	Ref  string `json:"ref,omitempty" jsonschema:"branch, tag or SHA"`
}

// path returns Path as the API wants it, with no way out of the repository.
func (in pathArgs) path() (string, error) {
	parts := slices.DeleteFunc(strings.Split(in.Path, "/"), func(part string) bool { return part == "" || part == "." })
	if slices.Contains(parts, "..") {
		return "", &tool.Error{What: fmt.Sprintf("The path %q holds ..", in.Path), Next: "Give it from the repository's root."}
	}
	return strings.Join(parts, "/"), nil
}

func (g *server) readFile(ctx context.Context, in pathArgs) (string, error) {
	path, err := in.path()
	if err != nil {
		return "", err
	}
	file, folder, resp, err := g.api.Repositories.GetContents(ctx, in.Owner, in.Repo, path, &gh.RepositoryContentGetOptions{Ref: in.Ref})
	switch {
	case err != nil:
		return "", err
	case file == nil:
		entry := func(c *gh.RepositoryContent) string { return c.GetName() + flag("/", c.GetType() == "dir") + "\n" }
		return join(folder, "", entry) + flag("GitHub lists no more than these. Use search to find others.", len(folder) >= maxFolderSize), nil
	case file.GetType() != "file":
		return fmt.Sprintf("%s is a %s that points to %s.", path, file.GetType(), cmp.Or(file.GetTarget(), file.GetSubmoduleGitURL())), nil
	case file.GetSize() > maxFileSize:
		return "", &tool.Error{
			What: fmt.Sprintf("%s is %s, over the limit of %s", path, text.Size(int64(file.GetSize())), text.Size(maxFileSize)),
			Next: "Clone the repository to read it.",
		}
	}
	data, err := g.content(ctx, file, resp.Request.URL)
	if err != nil {
		return "", err
	}
	if data, err = text.Decode(data); err != nil || bytes.IndexByte(data, 0) >= 0 || !utf8.Valid(data) {
		return "", &tool.Error{What: path + " cannot be shown", Why: "it is binary, or text in an encoding other than UTF-8 or UTF-16", Next: "See it at " + file.GetHTMLURL()}
	}
	return string(data), nil
}

// content returns a file's bytes. Above 1 MB GitHub leaves them out, and must be asked again for the raw file.
func (g *server) content(ctx context.Context, file *gh.RepositoryContent, from *url.URL) ([]byte, error) {
	if file.GetEncoding() != "none" {
		content, err := file.GetContent()
		return []byte(content), err
	}
	req, err := g.api.NewRequest(ctx, "GET", from.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/vnd.github.raw+json")
	var raw bytes.Buffer
	_, err = g.api.Do(req, &raw)
	return raw.Bytes(), err
}

type commitsArgs struct {
	pathArgs
	paged
}

func (g *server) listCommits(ctx context.Context, in commitsArgs) (string, error) {
	path, err := in.path()
	if err != nil {
		return "", err
	}
	commits, resp, err := g.api.Repositories.ListCommits(ctx, in.Owner, in.Repo, &gh.CommitsListOptions{SHA: in.Ref, Path: path, ListOptions: in.options(shortPage)})
	if err != nil {
		return "", err
	}
	return lines(commits, func(c *gh.RepositoryCommit) string {
		subject, _, _ := strings.Cut(c.GetCommit().GetMessage(), "\n")
		author := c.GetCommit().GetAuthor()
		return line(text.Head(c.GetSHA(), 12)+" "+subject, fact("by", cmp.Or(c.GetAuthor().GetLogin(), author.GetName())), day(author.GetDate()))
	}, resp), nil
}
