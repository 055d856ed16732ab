package github

import (
	"fmt"
	"strings"
	"sync"

	gh "github.com/google/go-github/v93/github"
)

const (
	fullPage  = 100 // the most that GitHub gives at once
	shortPage = 30  // for lists of which people want the first few
	maxPages  = 30  // GitHub itself lists no more than 3,000 files of a pull request
)

// paged is the argument that picks a page of a list.
type paged struct {
	Page int `json:"page,omitempty" jsonschema:"from 1"`
}

func (p paged) options(size int) gh.ListOptions {
	return gh.ListOptions{Page: p.Page, PerPage: size}
}

// rest says how to get what follows a page, if anything does.
func rest(resp *gh.Response) string {
	if resp.NextPage == 0 {
		return ""
	}
	return fmt.Sprintf("More follow: call again with page=%d.\n", resp.NextPage)
}

// collect reads a list from its start, for at most limit pages, and reports whether that was all of it.
func collect[T any](limit int, get func(gh.ListOptions) ([]T, *gh.Response, error)) (all []T, whole bool, err error) {
	page := gh.ListOptions{PerPage: fullPage}
	for range limit {
		items, resp, err := get(page)
		if err != nil {
			return nil, false, err
		}
		all = append(all, items...)
		if page.Page = resp.NextPage; page.Page == 0 {
			return all, true, nil
		}
	}
	return all, false, nil
}

// together writes parts at the same time, since each waits on GitHub, and joins them in order.
func together(parts ...func() string) string {
	texts := make([]string, len(parts))
	var wg sync.WaitGroup
	for i, part := range parts {
		wg.Go(func() { texts[i] = part() })
	}
	wg.Wait()
	return strings.Join(texts, "")
}

// section writes a whole list under a heading. A list that cannot be read says
// why in its place, since a token may have access to some parts and not others.
func section[T any](g *server, heading string, format func(T) string, get func(gh.ListOptions) ([]T, *gh.Response, error)) string {
	items, whole, err := collect(maxPages, get)
	switch {
	case err != nil:
		return fmt.Sprintf("\n## %s could not be read\n%v\n", heading, g.explain(err, false))
	case len(items) == 0:
		return ""
	case !whole:
		return fmt.Sprintf("\n## %s (the first %d; the rest are on the web page)\n%s", heading, len(items), join(items, "", format))
	}
	return fmt.Sprintf("\n## %s (%d)\n%s", heading, len(items), join(items, "", format))
}
