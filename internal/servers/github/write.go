package github

import (
	"context"

	gh "github.com/google/go-github/v93/github"

	"github.com/patchbay/patchbay/tool"
)

// issueFields are left alone when absent, and cleared when empty.
type issueFields struct {
	Body      *string  `json:"body,omitempty" jsonschema:"Markdown"`
	Labels    []string `json:"labels,omitempty" jsonschema:"names"`
	Assignees []string `json:"assignees,omitempty" jsonschema:"logins"`
}

type createIssueArgs struct {
	repo
	Title string `json:"title" jsonschema:"one line"`
	issueFields
}

func (g *server) createIssue(ctx context.Context, in createIssueArgs) (string, error) {
	issue, _, err := g.api.Issues.Create(ctx, in.Owner, in.Repo, gh.CreateIssueRequest{Title: in.Title, Body: in.Body, Labels: in.Labels, Assignees: in.Assignees})
	if err != nil {
		return "", err
	}
	return "Created " + issueLine(issue) + issue.GetHTMLURL(), nil
}

type updateIssueArgs struct {
	numberArgs
	State  *string `json:"state,omitempty" jsonschema:"new state" enum:"open,closed"`
	Reason *string `json:"reason,omitempty" jsonschema:"for closing" enum:"completed,not_planned"`
	Title  *string `json:"title,omitempty" jsonschema:"one line"`
	issueFields
}

func (in updateIssueArgs) overwrites() bool {
	return in.Title != nil || in.Body != nil || in.Labels != nil || in.Assignees != nil
}

// previewUpdate counts closing and reopening as plain writes, since they lose nothing.
func previewUpdate(_ context.Context, in updateIssueArgs) tool.Effect {
	effect := in.effect()
	if !in.overwrites() {
		effect.Class = tool.Write
	}
	return effect
}

func (g *server) updateIssue(ctx context.Context, in updateIssueArgs) (string, error) {
	if in.State == nil && !in.overwrites() {
		return "", &tool.Error{What: "There is nothing to change", Next: "Give state, title, body, labels or assignees."}
	}
	issue, _, err := g.api.Issues.Update(ctx, in.Owner, in.Repo, in.Number, gh.UpdateIssueRequest{
		State: in.State, StateReason: in.Reason, Title: in.Title, Body: in.Body, Labels: in.Labels, Assignees: in.Assignees,
	})
	if err != nil {
		return "", err
	}
	return "Updated " + issueLine(issue) + issue.GetHTMLURL(), nil
}

type commentArgs struct {
	numberArgs
	Body string `json:"body" jsonschema:"Markdown"`
}

func (g *server) addComment(ctx context.Context, in commentArgs) (string, error) {
	comment, _, err := g.api.Issues.CreateComment(ctx, in.Owner, in.Repo, in.Number, gh.IssueCommentRequest{Body: in.Body})
	return "Posted " + comment.GetHTMLURL(), err
}

type createPullArgs struct {
	repo
	Title string  `json:"title" jsonschema:"one line"`
	Head  string  `json:"head" jsonschema:"branch, or user:branch"`
	Base  string  `json:"base,omitempty" jsonschema:"target, if not the default"`
	Body  *string `json:"body,omitempty" jsonschema:"Markdown"`
	Draft *bool   `json:"draft,omitempty" jsonschema:"not ready"`
}

func (g *server) createPull(ctx context.Context, in createPullArgs) (string, error) {
	if in.Base == "" {
		r, _, err := g.api.Repositories.Get(ctx, in.Owner, in.Repo)
		if err != nil {
			return "", g.explain(err, false)
		}
		in.Base = r.GetDefaultBranch()
	}
	pull, _, err := g.api.PullRequests.Create(ctx, in.Owner, in.Repo, gh.CreatePullRequest{Title: &in.Title, Head: in.Head, Base: in.Base, Body: in.Body, Draft: in.Draft})
	if err != nil {
		return "", err
	}
	return "Opened " + pullLine(pull) + pull.GetHTMLURL(), nil
}
