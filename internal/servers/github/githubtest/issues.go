package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

func (i *issue) url() string {
	if i.head != "" {
		return fmt.Sprintf("https://github.com/%s/pull/%d", i.repo.name, i.number)
	}
	return fmt.Sprintf("https://github.com/%s/issues/%d", i.repo.name, i.number)
}

// common returns the fields that issues and pull requests share.
func (i *issue) common() object {
	o := object{
		"number": i.number, "title": i.Title, "state": i.State, "user": user("reporter"), "created_at": when, "html_url": i.url(),
		"labels": each(i.Labels, func(name string) object { return object{"name": name} }), "assignees": each(i.Assignees, user),
	}
	if i.Body != "" {
		o["body"] = i.Body
	}
	return o
}

func (i *issue) asIssue() object {
	o := i.common()
	o["comments"], o["repository_url"] = len(i.comments), "https://api.github.com/repos/"+i.repo.name
	if i.Reason != "" {
		o["state_reason"] = i.Reason
	}
	if i.head != "" {
		o["pull_request"] = object{"html_url": i.url()}
	}
	return o
}

// inState returns the issues and pull requests that r asks for, newest first.
func (repo *repository) inState(r *http.Request) (found []*issue) {
	state := cmp.Or(r.URL.Query().Get("state"), "open")
	for _, i := range slices.Backward(repo.issues) {
		if state == "all" || state == i.State {
			found = append(found, i)
		}
	}
	return found
}

func (repo *repository) listIssues(w http.ResponseWriter, r *http.Request) {
	reply(w, http.StatusOK, page(w, r, repo.inState(r), (*issue).asIssue))
}

func (repo *repository) createIssue(w http.ResponseWriter, r *http.Request) {
	i := issue{State: "open"}
	switch {
	case !decode(w, r, &i):
	case i.Title == "":
		invalid(w, object{"resource": "Issue", "field": "title", "code": "missing_field"})
	default:
		reply(w, http.StatusCreated, repo.add(i).asIssue())
	}
}

func (i *issue) get(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, i.asIssue()) }

func (i *issue) update(w http.ResponseWriter, r *http.Request) {
	if decode(w, r, i) {
		i.get(w, r)
	}
}

func (i *issue) comment(body string) object {
	return object{"body": body, "user": user("dev"), "created_at": when, "html_url": i.url() + "#issuecomment-1"}
}

func (i *issue) listComments(w http.ResponseWriter, r *http.Request) {
	reply(w, http.StatusOK, page(w, r, i.comments, i.comment))
}

func (i *issue) addComment(w http.ResponseWriter, r *http.Request) {
	var in struct{ Body string }
	if decode(w, r, &in) {
		i.comments = append(i.comments, in.Body)
		reply(w, http.StatusCreated, i.comment(in.Body))
	}
}

func decode(w http.ResponseWriter, r *http.Request, into any) bool {
	err := json.NewDecoder(r.Body).Decode(into)
	if err != nil {
		Refuse(w, http.StatusBadRequest, "Problems parsing JSON")
	}
	return err == nil
}
