// Package github is the built-in server for GitHub's repositories, issues and
// pull requests. Results are plain text, so that what people wrote arrives as
// they wrote it.
package github

import (
	"context"

	gh "github.com/google/go-github/v93/github"

	"github.com/patchbay/patchbay/tool"
)

// Options are the keys of a github server's table.
type Options struct {
	// Token is the access token. If it is empty, one from the environment is
	// used, provided that it is meant for APIURL.
	Token string
	// APIURL is the root of the REST API, or empty for github.com.
	APIURL string
	// Repos, if not nil, confines every tool to these: "owner/name" or "owner/*".
	Repos []string
	// Write adds the tools that change things.
	Write bool
}

type server struct {
	api   *gh.Client
	scope scope
	// noToken says how to give a token, and is empty if there is one.
	noToken string
}

// New returns the server. It does no I/O.
func New(opts Options) (*tool.Server, error) {
	g, err := connect(opts)
	if err != nil {
		return nil, err
	}
	s := tool.NewServer("github", "GitHub repositories, issues, pull requests, code and commits.")
	read := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Description: description, ReadOnly: true, OpenWorld: true}
	}
	add(s, g, read("list_repos", "List my GitHub repositories, latest push first."), g.listRepos)
	addInRepo(s, g, read("list_issues", "List a repository's issues and count them exactly."), g.listIssues)
	addInRepo(s, g, read("get_issue", "Read one issue with its comments."), g.getIssue)
	addInRepo(s, g, read("list_pulls", "List and count a repository's pull requests."), g.listPulls)
	addInRepo(s, g, read("get_pull", "Read one pull request with its files, checks and reviews, or its diff."), g.getPull)
	addInRepo(s, g, read("read_file", "Read a file or list a folder in a GitHub repository."), g.readFile)
	addInRepo(s, g, read("list_commits", "Show the history of a branch or file, newest first."), g.listCommits)
	add(s, g, read("search", "Find and count issues, pull requests or code on GitHub."), g.search)
	if !opts.Write {
		return s, nil
	}
	write := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Description: description, OpenWorld: true}
	}
	update := write("update_issue", "Close, reopen or edit an issue. Given fields replace the old.")
	update.Destructive, update.Idempotent = true, true
	addInRepo(s, g, write("create_issue", "Open a new issue in a repository."), g.createIssue)
	addInRepo(s, g, update, g.updateIssue).Preview(previewUpdate)
	addInRepo(s, g, write("add_comment", "Post a comment on an issue or pull request."), g.addComment)
	addInRepo(s, g, write("create_pull", "Open a pull request from a pushed branch."), g.createPull)
	return s, nil
}

type handler[In any] = func(context.Context, In) (string, error)

// add adds a tool, and explains its failures.
func add[In any](s *tool.Server, g *server, spec tool.Spec, run handler[In]) *tool.Tool[In] {
	return tool.Add(s, spec, func(ctx context.Context, in In) (string, error) {
		out, err := run(ctx, in)
		if err != nil {
			return "", g.explain(err, !spec.ReadOnly)
		}
		return out, nil
	})
}

// addInRepo adds a tool that works in one repository, which must be in scope.
func addInRepo[In interface{ target() repo }](s *tool.Server, g *server, spec tool.Spec, run handler[In]) *tool.Tool[In] {
	t := add(s, g, spec, func(ctx context.Context, in In) (string, error) {
		if err := g.scope.check(in.target()); err != nil {
			return "", err
		}
		return run(ctx, in)
	})
	t.Preview(func(_ context.Context, in In) tool.Effect { return in.target().effect() })
	return t
}
