package githubtest

import (
	"fmt"
	"strings"
)

const (
	// Body is the text of issue 1 of acme/app, which tempts a client to escape it.
	Body = "`List<T>` fails with \"a & b\" and 'c'.\r\n\r\n```go\nfunc F[T any](c <-chan T) {} // 汉字 \\n\n```\n<!-- end -->"
	// SmallPull is the number of a pull request of acme/app with two files, checks and reviews.
	SmallPull = 251
	// LargePull is the number of one with 400 files and a diff of over 2 MB.
	LargePull = 252

	when    = "2026-03-04T05:06:07Z"
	headSHA = "6dcb09b5b57875f334f61aebed695e2e4193db5e"
)

type repository struct {
	name    string
	private bool
	issues  []*issue // by number, from 1
	files   map[string]string
}

// An issue is a pull request too if it has a head.
type issue struct {
	Title     string   `json:"title"`
	Body      string   `json:"body"`
	State     string   `json:"state"`
	Reason    string   `json:"state_reason"`
	Labels    []string `json:"labels"`
	Assignees []string `json:"assignees"`

	repo       *repository
	number     int
	comments   []string
	head, base string
	draft      bool
	changes    []change
}

type change struct{ path, patch string }

func (repo *repository) add(i issue) *issue {
	i.repo, i.number = repo, len(repo.issues)+1
	repo.issues = append(repo.issues, &i)
	return &i
}

func (repo *repository) fill(issues, pulls int) {
	for n := range issues {
		repo.add(issue{Title: fmt.Sprint("Fault ", n+1), State: "open"})
	}
	for n := range pulls {
		repo.add(issue{Title: fmt.Sprint("Change ", n+1), State: "open", head: fmt.Sprint("change-", n+1), base: "trunk"})
	}
}

func repositories() []*repository {
	app := &repository{name: "acme/app", files: map[string]string{
		"README.md":      "# App\n",
		"docs/报销 #1?.md": "\ufeff标准\r\n",
		"docs/a..b":      "dots\n",
		"src/main.go":    "package main // needle\n",
		"logo.png":       "\x89PNG\r\n\x1a\n\x00",
		"large.txt":      strings.Repeat("a line\n", 200_000),
	}}
	app.fill(250, 30)
	for range 5 {
		app.add(issue{Title: "Mended", State: "closed", Reason: "completed"})
	}
	first := app.issues[0]
	first.Title, first.Body, first.Labels, first.Assignees = "Crash in List<T>", Body, []string{"bug"}, []string{"dev"}
	for n := range 120 {
		first.comments = append(first.comments, fmt.Sprint("Comment ", n+1))
	}
	app.issues[SmallPull-1].changes = []change{{"src/main.go", "@@ -0,0 +1 @@\n+package main"}, {"logo.png", ""}}
	large := app.issues[LargePull-1]
	for n := range 400 {
		large.changes = append(large.changes, change{fmt.Sprintf("gen/%03d.go", n), "@@ -0,0 +1,200 @@" + strings.Repeat(fmt.Sprintf("\n+const generated%03d = true //", n), 200)})
	}

	secret := &repository{name: "acme/secret", private: true, files: map[string]string{"key.txt": "needle\n"}}
	secret.add(issue{Title: "Crash in the vault", State: "open"})

	tools := &repository{name: "other/tools", files: map[string]string{"tool.sh": "# needle\n"}}
	tools.fill(1200, 130)
	tools.issues[0].Title = "Crash in a tool"
	return []*repository{app, secret, tools}
}

// AddRepository adds a repository with size open issues, open pull requests and files. Its first issue has
// as many comments, its last pull request as many changed files, and README.md ten times as many lines.
func (a *API) AddRepository(name string, size int) {
	repo := &repository{name: name, files: map[string]string{"README.md": strings.Repeat("a line of the manual\n", 10*size)}}
	repo.fill(size, size)
	first, last := repo.issues[0], repo.issues[2*size-1]
	for n := range size {
		path := fmt.Sprintf("src/%d.go", n+1)
		repo.files[path] = "package src\n"
		first.comments = append(first.comments, fmt.Sprint("Comment ", n+1))
		last.changes = append(last.changes, change{path, "@@ -0,0 +1 @@\n+package src"})
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.repos = append(a.repos, repo)
}
