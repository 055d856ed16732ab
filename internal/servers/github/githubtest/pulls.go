package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// maxDiffFiles is the most files of which GitHub gives one diff.
const maxDiffFiles = 300

func (i *issue) asPull() object {
	o := i.common()
	owner, _, _ := strings.Cut(i.repo.name, "/")
	o["head"], o["base"] = object{"label": owner + ":" + i.head, "ref": i.head, "sha": headSHA}, object{"ref": i.base}
	o["draft"], o["merged_at"] = i.draft, nil
	return o
}

func (repo *repository) listPulls(w http.ResponseWriter, r *http.Request) {
	pulls := slices.DeleteFunc(repo.inState(r), func(i *issue) bool { return i.head == "" })
	reply(w, http.StatusOK, page(w, r, pulls, (*issue).asPull))
}

func (repo *repository) createPull(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	switch {
	case !decode(w, r, &in):
	case slices.ContainsFunc(repo.issues, func(i *issue) bool { return i.head == in.Head }):
		invalid(w, object{"resource": "PullRequest", "code": "custom", "message": "A pull request already exists for " + in.Head + "."})
	default:
		reply(w, http.StatusCreated, repo.add(issue{Title: in.Title, Body: in.Body, State: "open", head: in.Head, base: in.Base, draft: in.Draft}).asPull())
	}
}

func (i *issue) getPull(w http.ResponseWriter, r *http.Request) {
	switch {
	case !strings.HasSuffix(r.Header.Get("Accept"), "diff"):
		o, added := i.asPull(), 0
		for _, c := range i.changes {
			added += c.added()
		}
		o["changed_files"], o["additions"], o["deletions"], o["mergeable_state"] = len(i.changes), added, 0, "clean"
		reply(w, http.StatusOK, o)
	case len(i.changes) > maxDiffFiles:
		Refuse(w, http.StatusNotAcceptable, "Sorry, the diff exceeded the maximum number of files (300).")
	default:
		w.Header().Set("Content-Type", "application/vnd.github.diff; charset=utf-8")
		for _, c := range i.changes {
			fmt.Fprintf(w, "diff --git a/%s b/%[1]s\n%s\n", c.path, c.patch)
		}
	}
}

func (c change) added() int { return strings.Count(c.patch, "\n+") }

func (i *issue) listFiles(w http.ResponseWriter, r *http.Request) {
	reply(w, http.StatusOK, page(w, r, i.changes, func(c change) object {
		o := object{"filename": c.path, "status": "added", "additions": c.added(), "deletions": 0}
		if c.patch != "" {
			o["patch"] = c.patch
		}
		return o
	}))
}

func (*issue) listReviews(w http.ResponseWriter, r *http.Request) {
	reviews := []object{{"user": user("reviewer"), "state": "CHANGES_REQUESTED", "body": "Add a test.", "submitted_at": when}}
	reply(w, http.StatusOK, page(w, r, reviews, asIs))
}

func (*issue) listLineComments(w http.ResponseWriter, r *http.Request) {
	comments := []object{{"user": user("reviewer"), "path": "src/main.go", "line": 1, "body": "Why main?", "created_at": when}}
	reply(w, http.StatusOK, page(w, r, comments, asIs))
}

func (*repository) checkRuns(w http.ResponseWriter, r *http.Request) {
	runs := []object{
		{"name": "test", "status": "completed", "conclusion": "failure", "output": object{"title": "2 failed"}},
		{"name": "lint", "status": "in_progress", "conclusion": nil, "output": object{"title": nil}},
	}
	reply(w, http.StatusOK, object{"total_count": len(runs), "check_runs": page(w, r, runs, asIs)})
}

func (*repository) status(w http.ResponseWriter, r *http.Request) {
	statuses := []object{{"context": "deploy", "state": "success", "description": nil}}
	reply(w, http.StatusOK, object{"state": "success", "total_count": len(statuses), "statuses": page(w, r, statuses, asIs)})
}
