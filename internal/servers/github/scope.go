package github

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/tool"
)

// repo is the pair of arguments that names a repository.
type repo struct {
	Owner string `json:"owner" jsonschema:"account"`
	Repo  string `json:"repo" jsonschema:"name"`
}

const anyRepo = "*"

// parseRepo reads "owner/name", where a missing name stands for all of them.
func parseRepo(name string) repo {
	owner, rest, found := strings.Cut(name, "/")
	if !found {
		rest = anyRepo
	}
	return repo{owner, rest}
}

func (r repo) target() repo   { return r }
func (r repo) String() string { return r.Owner + "/" + r.Repo }

// effect gives rules the lower-case spelling, since GitHub ignores case.
func (r repo) effect() tool.Effect {
	return tool.Effect{Resolved: map[string][]string{"owner": {strings.ToLower(r.Owner)}, "repo": {strings.ToLower(r.Repo)}}}
}

// covers reports whether other is r, or one of the repositories that r stands for.
func (r repo) covers(other repo) bool {
	return strings.EqualFold(r.Owner, other.Owner) && (r.Repo == anyRepo || strings.EqualFold(r.Repo, other.Repo))
}

func (r repo) isPattern() bool { return isName(r.Owner) && (r.Repo == anyRepo || isName(r.Repo)) }

// isName reports whether s can name an owner or a repository, and so is safe in a path or a query.
func isName(s string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return strings.Trim(s, ".") != "" && strings.Trim(s, allowed) == ""
}

// A scope is the repositories that tools may reach. A nil scope is all of them.
type scope []repo

func parseScope(names []string) (scope, error) {
	if names != nil && len(names) == 0 {
		return nil, fmt.Errorf("its repos list is empty, which allows nothing. Name some, as in repos = [%q], or remove the key", "acme/*")
	}
	var s scope
	for _, name := range names {
		r := parseRepo(name)
		if !r.isPattern() {
			return nil, fmt.Errorf(`%q in its repos is not a repository. Write "owner/name", or "owner/*" for all of an owner's`, name)
		}
		s = append(s, r)
	}
	return s, nil
}

func (s scope) allows(r repo) bool {
	return s == nil || slices.ContainsFunc(s, func(allowed repo) bool { return allowed.covers(r) })
}

// within returns the part of pattern that is in scope.
func (s scope) within(pattern repo) scope {
	if s.allows(pattern) {
		return scope{pattern}
	}
	return slices.DeleteFunc(slices.Clone(s), func(r repo) bool { return !pattern.covers(r) })
}

func (s scope) check(r repo) error {
	if !isName(r.Owner) || !isName(r.Repo) {
		return &tool.Error{
			What: fmt.Sprintf("Owner %q and repo %q do not name a repository", r.Owner, r.Repo),
			Why:  "each holds only letters, digits, dots, hyphens and underscores",
			Next: `For github.com/acme/app, give owner "acme" and repo "app".`,
		}
	}
	if !s.allows(r) {
		return s.refusal(r.String())
	}
	return nil
}

func (s scope) refusal(name string) error {
	return &tool.Error{
		What: fmt.Sprintf("%s is outside the allowed repositories (%s)", name, join(s, ", ", repo.String)),
		Next: "Use one of them, or add it to `repos`.",
	}
}
