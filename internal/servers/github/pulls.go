package github

import (
	"cmp"
	"context"
	"fmt"

	gh "github.com/google/go-github/v93/github"

	"github.com/patchbay/patchbay/internal/text"
)

func (g *server) listPulls(ctx context.Context, in listArgs) (string, error) {
	get := func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return g.api.PullRequests.List(ctx, in.Owner, in.Repo, &gh.PullRequestListOptions{State: in.State, ListOptions: page})
	}
	pulls, resp, err := get(in.options(fullPage))
	if err != nil {
		return "", err
	}
	list, total := lines(pulls, pullLine, resp), len(pulls)
	if in.Page > 1 {
		return list, nil
	}
	if resp.NextPage != 0 {
		// At one to a page, the number of the last page is the count.
		if _, resp, err = get(gh.ListOptions{PerPage: 1}); err != nil || resp.LastPage == 0 {
			return "The pull requests could not be counted.\n" + list, nil
		}
		total = resp.LastPage
	}
	return fmt.Sprintf("%s has %s.\n%s", in.repo, in.count(total, "pull request"), flag(list, total > 0)), nil
}

func pullLine(pull *gh.PullRequest) string {
	return line(numbered(pull.GetNumber(), pull.GetTitle()),
		cmp.Or(flag("merged", pull.MergedAt != nil), pull.GetState()), flag("draft", pull.GetDraft()),
		fact("by", pull.GetUser().GetLogin()), day(pull.GetCreatedAt()),
		pull.GetHead().GetLabel()+" into "+pull.GetBase().GetRef(), labels(pull.Labels),
		fact("review asked of", logins(pull.RequestedReviewers)))
}

type pullArgs struct {
	numberArgs
	Diff string `json:"diff,omitempty" jsonschema:"a changed path, or * for all"`
}

func (g *server) getPull(ctx context.Context, in pullArgs) (string, error) {
	if in.Diff != "" {
		return g.diff(ctx, in)
	}
	pull, _, err := g.api.PullRequests.Get(ctx, in.Owner, in.Repo, in.Number)
	if err != nil {
		return "", err
	}
	head := pull.GetHead().GetSHA()
	size := fmt.Sprintf("%s, +%d -%d", text.Count(pull.GetChangedFiles(), "file"), pull.GetAdditions(), pull.GetDeletions())
	sections := together(
		func() string { return g.checks(ctx, in.repo, head) },
		func() string { return g.reviews(ctx, in.numberArgs) },
		func() string { return g.comments(ctx, in.numberArgs) },
		func() string { return section(g, "Files", fileLine, g.files(ctx, in.numberArgs)) },
	)
	return pullLine(pull) + line(pull.GetHTMLURL(), size, fact("head", head), fact("merge state", pull.GetMergeableState())) +
		"\n" + pull.GetBody() + "\n" + sections +
		"\nFor the changes, call again with diff set to a file's path, or to * for all.", nil
}

// checks covers both of the ways in which CI reports on a commit.
func (g *server) checks(ctx context.Context, r repo, sha string) string {
	run := func(c *gh.CheckRun) string {
		return line(c.GetName(), cmp.Or(c.GetConclusion(), c.GetStatus()), c.GetOutput().GetTitle())
	}
	status := func(s *gh.RepoStatus) string { return line(s.GetContext(), s.GetState(), s.GetDescription()) }
	return section(g, "Checks", run, func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		runs, resp, err := g.api.Checks.ListCheckRunsForRef(ctx, r.Owner, r.Repo, sha, &gh.ListCheckRunsOptions{ListOptions: page})
		return runs.GetCheckRuns(), resp, err
	}) + section(g, "Statuses", status, func(page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		combined, resp, err := g.api.Repositories.GetCombinedStatus(ctx, r.Owner, r.Repo, sha, &page)
		return combined.GetStatuses(), resp, err
	})
}

func (g *server) reviews(ctx context.Context, in numberArgs) string {
	review := func(r *gh.PullRequestReview) string {
		return post(r.GetUser(), r.GetSubmittedAt(), r.GetState(), r.GetBody())
	}
	comment := func(c *gh.PullRequestComment) string {
		n := cmp.Or(c.GetLine(), c.GetOriginalLine())
		return post(c.GetUser(), c.GetCreatedAt(), c.GetPath()+flag(fmt.Sprintf(":%d", n), n > 0), c.GetBody())
	}
	return section(g, "Reviews", review, func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return g.api.PullRequests.ListReviews(ctx, in.Owner, in.Repo, in.Number, &page)
	}) + section(g, "Comments on lines", comment, func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return g.api.PullRequests.ListComments(ctx, in.Owner, in.Repo, in.Number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
}
