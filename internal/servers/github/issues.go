package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/patchbay/patchbay/internal/text"
)

// countPages is how much of a list is read to count it.
const countPages = 10

type listArgs struct {
	repo
	State string `json:"state" jsonschema:"filter" enum:"open,closed,all" default:"open"`
	paged
}

// count writes n things in the state asked for, as in "3 open issues".
func (in listArgs) count(n int, noun string) string {
	return text.Count(n, flag(in.State+" ", in.State != "all")+noun)
}

type numberArgs struct {
	repo
	Number int `json:"number" jsonschema:"its #"`
}

func (g *server) listIssues(ctx context.Context, in listArgs) (string, error) {
	issues, resp, err := g.issuePage(ctx, in, in.options(fullPage))
	if err != nil {
		return "", err
	}
	list := lines(issues, issueLine, resp)
	if in.Page > 1 {
		return list, nil
	}
	total := len(issues)
	if resp.NextPage != 0 {
		if total, err = g.countIssues(ctx, in, issues, resp); err != nil {
			return fmt.Sprintf("The issues could not be counted. %v\n%s", g.explain(err, false), list), nil
		}
	}
	return fmt.Sprintf("%s has %s, not counting pull requests.\n%s", in.repo, in.count(total, "issue"), flag(list, total > 0)), nil
}

// issuePage leaves out the pull requests that GitHub lists among issues.
func (g *server) issuePage(ctx context.Context, in listArgs, page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
	issues, resp, err := g.api.Issues.ListByRepo(ctx, in.Owner, in.Repo, &gh.IssueListByRepoOptions{State: in.State, ListOptions: page})
	return slices.DeleteFunc(issues, (*gh.Issue).IsPullRequest), resp, err
}

// countIssues counts the list itself where that is quick, because the search
// index runs behind it. A repository's open_issues_count is no use: it includes pull requests.
func (g *server) countIssues(ctx context.Context, in listArgs, first []*gh.Issue, firstResp *gh.Response) (int, error) {
	query := fmt.Sprintf("repo:%s is:issue%s", in.repo, flag(" is:"+in.State, in.State != "all"))
	found, _, searchErr := g.api.Search.Issues(ctx, query, &gh.SearchOptions{ListOptions: gh.ListOptions{PerPage: 1}})
	if searchErr == nil && found.GetIncompleteResults() {
		searchErr = errSearchTimeout()
	}
	if searchErr == nil && found.GetTotal() > countPages*fullPage {
		return found.GetTotal(), nil
	}
	issues, whole, err := collect(countPages, func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		if page.Page == 0 {
			return first, firstResp, nil
		}
		return g.issuePage(ctx, in, page)
	})
	if whole || err != nil {
		return len(issues), err
	}
	return found.GetTotal(), searchErr
}

func issueLine(issue *gh.Issue) string {
	return line(numbered(issue.GetNumber(), issue.GetTitle()),
		flag("pull request", issue.IsPullRequest()),
		strings.TrimSpace(issue.GetState()+" "+issue.GetStateReason()),
		fact("by", issue.GetUser().GetLogin()), day(issue.GetCreatedAt()), labels(issue.Labels),
		fact("assigned to", logins(issue.Assignees)), fact("milestone", issue.GetMilestone().GetTitle()),
		flag(text.Count(issue.GetComments(), "comment"), issue.GetComments() > 0))
}

func (g *server) getIssue(ctx context.Context, in numberArgs) (string, error) {
	issue, _, err := g.api.Issues.Get(ctx, in.Owner, in.Repo, in.Number)
	if err != nil {
		return "", err
	}
	return issueLine(issue) + issue.GetHTMLURL() + "\n\n" + issue.GetBody() + "\n" + g.comments(ctx, in), nil
}

func (g *server) comments(ctx context.Context, in numberArgs) string {
	format := func(c *gh.IssueComment) string { return post(c.GetUser(), c.GetCreatedAt(), "", c.GetBody()) }
	return section(g, "Comments", format, func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return g.api.Issues.ListComments(ctx, in.Owner, in.Repo, in.Number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
}
