package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/patchbay/patchbay/tool"
)

type searchArgs struct {
	Query string `json:"query" jsonschema:"as in: crash repo:acme/app is:open label:bug"`
	Kind  string `json:"kind" jsonschema:"to find" enum:"issues,pulls,code" default:"issues"`
	paged
}

// found is a page of either kind of search.
type found struct {
	hits       []hit
	total      int
	incomplete bool
	resp       *gh.Response
}

type hit struct {
	repo repo
	text string
}

func errSearchTimeout() error {
	return &tool.Error{What: "GitHub's search ran out of time", Why: "there may be more matches", Next: "Narrow it or try again."}
}

func (g *server) search(ctx context.Context, in searchArgs) (string, error) {
	query, places, err := g.scope.confine(in.Query)
	if err != nil {
		return "", err
	}
	in.Query = query
	search := g.searchIssues
	if in.Kind == "code" {
		search = g.searchCode
	}
	page, err := search(ctx, in, places)
	if err != nil {
		return "", err
	}
	// The query is confined already. This holds even where GitHub reads it otherwise than we do.
	if slices.ContainsFunc(page.hits, func(h hit) bool { return !g.scope.allows(h.repo) }) {
		hits := slices.DeleteFunc(page.hits, func(h hit) bool { return !g.scope.allows(h.repo) })
		return lines(hits, hit.String, page.resp), nil
	}
	head := fmt.Sprintf("%d found.\n", page.total)
	if page.incomplete {
		head = fmt.Sprintf("At least %d found. %v\n", page.total, errSearchTimeout())
	}
	return head + flag(lines(page.hits, hit.String, page.resp), page.total > 0), nil
}

func (h hit) String() string { return h.repo.String() + h.text }

func (g *server) searchIssues(ctx context.Context, in searchArgs, places scope) (*found, error) {
	opts := &gh.SearchOptions{ListOptions: in.options(shortPage)}
	prefix := join(places, " OR ", repo.qualifier)
	if len(places) > 1 { // only the advanced syntax is sure to read several places as alternatives
		prefix, opts.AdvancedSearch = "( "+prefix+" )", new(true)
	}
	switch {
	case slices.ContainsFunc(strings.Fields(strings.ToLower(in.Query)), namesKind):
	case in.Kind == "pulls":
		prefix += " is:pr"
	default:
		prefix += " is:issue"
	}
	result, resp, err := g.api.Search.Issues(ctx, strings.TrimSpace(prefix+" "+in.Query), opts)
	if err != nil {
		return nil, err
	}
	page := &found{total: result.GetTotal(), incomplete: result.GetIncompleteResults(), resp: resp}
	for _, issue := range result.Issues {
		_, name, _ := strings.Cut(issue.GetRepositoryURL(), "/repos/")
		page.hits = append(page.hits, hit{parseRepo(name), issueLine(issue)})
	}
	return page, nil
}

func namesKind(word string) bool {
	return slices.Contains([]string{"is:issue", "is:pr", "is:pull-request", "type:issue", "type:pr"}, word)
}

func (g *server) searchCode(ctx context.Context, in searchArgs, places scope) (*found, error) {
	query := strings.TrimSpace(join(places, " ", repo.qualifier) + " " + in.Query)
	result, resp, err := g.api.Search.Code(ctx, query, &gh.SearchOptions{TextMatch: true, ListOptions: in.options(shortPage)})
	if err != nil {
		return nil, err
	}
	page := &found{total: result.GetTotal(), incomplete: result.GetIncompleteResults(), resp: resp}
	for _, code := range result.CodeResults {
		fragments := join(code.TextMatches, "", func(m *gh.TextMatch) string {
			return "    " + strings.ReplaceAll(m.GetFragment(), "\n", "\n    ") + "\n"
		})
		page.hits = append(page.hits, hit{parseRepo(code.GetRepository().GetFullName()), ": " + code.GetPath() + "\n" + fragments})
	}
	return page, nil
}
