package github

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"
)

func join[T any](items []T, separator string, format func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(item)
	}
	return strings.Join(parts, separator)
}

// lines writes one page of a list.
func lines[T any](items []T, format func(T) string, resp *gh.Response) string {
	return cmp.Or(join(items, "", format), "None on this page.\n") + rest(resp)
}

// line writes a title and those of its facts that are not empty.
func line(title string, facts ...string) string {
	return title + " (" + strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "; ") + ")\n"
}

// fact names a value, unless it is empty.
func fact(name, value string) string {
	if value == "" {
		return ""
	}
	return name + " " + value
}

func flag(name string, set bool) string {
	if !set {
		return ""
	}
	return name
}

func day(t gh.Timestamp) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateOnly)
}

func labels(list []*gh.Label) string      { return fact("labels", join(list, ", ", (*gh.Label).GetName)) }
func logins(list []*gh.User) string       { return join(list, ", ", (*gh.User).GetLogin) }
func numbered(n int, title string) string { return fmt.Sprintf("#%d %s", n, title) }

// post writes what someone wrote, unchanged, under a line that says who and when.
func post(author *gh.User, at gh.Timestamp, about, body string) string {
	when := flag(at.UTC().Format(time.RFC3339), !at.IsZero())
	return line("### "+cmp.Or(author.GetLogin(), "ghost"), when, about) + body + "\n"
}
