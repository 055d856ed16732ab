package githubtest

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// maxInlineSize is the largest file whose content GitHub puts in JSON.
const maxInlineSize = 1 << 20

func (repo *repository) summary() object {
	return object{"full_name": repo.name, "private": repo.private, "default_branch": "trunk", "language": "Go", "description": nil, "stargazers_count": 7, "pushed_at": when}
}

func (a *API) listRepos(w http.ResponseWriter, r *http.Request) {
	reply(w, http.StatusOK, page(w, r, a.repos, (*repository).summary))
}

func (repo *repository) get(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, repo.summary())
}

func (repo *repository) contents(w http.ResponseWriter, r *http.Request) {
	path := r.PathValue("path")
	content, isFile := repo.files[path]
	file := object{"type": "file", "size": len(content), "encoding": "none", "content": "", "html_url": "https://github.com/" + repo.name + "/blob/trunk/" + path}
	switch ref := r.URL.Query().Get("ref"); {
	case ref != "" && ref != "trunk":
		Refuse(w, http.StatusNotFound, "No commit found for the ref "+ref)
	case !isFile:
		repo.folder(w, path)
	case strings.Contains(r.Header.Get("Accept"), "raw"):
		w.Header().Set("Content-Type", "application/vnd.github.raw")
		fmt.Fprint(w, content)
	case len(content) > maxInlineSize:
		reply(w, http.StatusOK, file)
	default:
		file["encoding"], file["content"] = "base64", base64.StdEncoding.EncodeToString([]byte(content))+"\n"
		reply(w, http.StatusOK, file)
	}
}

func (repo *repository) folder(w http.ResponseWriter, path string) {
	kinds := map[string]string{}
	for file := range repo.files {
		if rest, inside := strings.CutPrefix(file, strings.TrimPrefix(path+"/", "/")); inside {
			name, _, deeper := strings.Cut(rest, "/")
			if kinds[name] = "file"; deeper {
				kinds[name] = "dir"
			}
		}
	}
	if len(kinds) == 0 {
		notFound(w)
		return
	}
	reply(w, http.StatusOK, each(slices.Sorted(maps.Keys(kinds)), func(name string) object { return object{"name": name, "type": kinds[name]} }))
}

// commits gives each file one commit.
func (repo *repository) commits(w http.ResponseWriter, r *http.Request) {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(repo.files)), func(path string) bool { return !strings.HasPrefix(path, r.URL.Query().Get("path")) })
	reply(w, http.StatusOK, page(w, r, paths, func(path string) object {
		return object{"sha": headSHA, "author": user("dev"), "commit": object{"message": "Add " + path + "\n\nIt was missing.", "author": object{"name": "Dev", "date": when}}}
	}))
}
