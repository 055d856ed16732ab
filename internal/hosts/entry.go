package hosts

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// An Entry is one server in a host's config.
type Entry struct {
	Name string
	// Key is where the entry stands in the file.
	Key []string
	// Raw is the entry as the host has it.
	Raw rawjson.Object
	// Server means the same in Patchbay's terms, with its variables unexpanded
	// and the host's restrictions applied. It is nil if Err is not.
	Server *config.Server
	Err    error
	// Project is the one folder in which the host uses the server, or "".
	Project string
	// Approvals are in the order in which they apply.
	Approvals []Approval
}

// Entries reads the servers in one of the host's configs.
func (h *Host) Entries(doc *config.Document) ([]*Entry, error) {
	members, err := doc.Entries(h.Dialect.Table)
	if err != nil {
		return nil, err
	}
	var entries []*Entry
	read := func(members rawjson.Object, project string, table ...string) {
		for _, m := range members {
			e := &Entry{Name: m.Name, Key: append(slices.Clip(table), m.Name), Raw: rawjson.AsObject(m.Value), Project: project}
			if e.Server, e.Err = doc.Server(h.Dialect, e.Key...); e.Err == nil {
				e.enterProject()
				e.readApprovals()
				if h.permissions != nil {
					h.permissions(doc, e)
				}
			}
			entries = append(entries, e)
		}
	}
	read(members, h.projectOf(doc.File), h.Dialect.Table)
	for _, project := range doc.Tree.Object("projects") {
		read(rawjson.AsObject(project.Value).Object(h.Dialect.Table), project.Name, "projects", project.Name, h.Dialect.Table)
	}
	return entries, nil
}

// enterProject makes a project's server run in that project, wherever it is started from.
func (e *Entry) enterProject() {
	if e.Project == "" {
		return
	}
	e.Server.ReplaceText(strings.NewReplacer(
		"$${", "$${", "${workspaceFolder}", e.Project, "${workspaceFolderBasename}", filepath.Base(e.Project),
	).Replace)
	if e.Server.Command != "" && e.Server.Cwd == "" {
		e.Server.Cwd = e.Project
	}
}

// Nested reports whether the entry is in a project's section of the user's config.
func (e *Entry) Nested() bool { return len(e.Key) > 2 }

// HostOnly returns the key by which the entry leans on its host for a login,
// a variable or confinement, or "". Patchbay's table cannot say the same.
func (e *Entry) HostOnly() string {
	for _, key := range []string{
		"oauth", "oauth_resource", "scopes", "auth", "authProviderType", "headersHelper", "http_headers_helper",
		"envFile", "sandboxEnabled", "environment_id", "omit_tools_from", "remote",
	} {
		if e.Raw.Has(key) && string(e.Raw.Get(key)) != "false" {
			return key
		}
	}
	return ""
}

// Extension reports whether the entry only holds settings for a server that the host supplies.
func (e *Entry) Extension() bool {
	return e.Server != nil && e.Server.Command+e.Server.URL+e.Server.Builtin == "" && e.Raw.Has("settings")
}

// StartTimeout returns how long the host lets the entry's server take to start.
func (h *Host) StartTimeout(s *config.Server) time.Duration {
	switch {
	case s.StartupSeconds+s.StartupMillis > 0:
		return s.StartupTimeout()
	case h.Launch.TimeoutCoversStart && s.ToolSeconds > 0:
		return s.ToolTimeout()
	}
	return cmp.Or(h.Launch.Timeout, config.DefaultStartupTimeout)
}

// Write returns the entry that makes the host start a child process, and the
// variables in its EnvVars that the host has no way to pass on.
func (h *Host) Write(s *config.Server) (entry rawjson.Object, lost []string) {
	if h.TOML() {
		s = s.Clone()
		s.EnvVars = slices.DeleteFunc(s.EnvVars, h.Launch.Passes)
		return slices.DeleteFunc(s.Entry(), func(m rawjson.Member) bool { return string(m.Value) == "[]" || string(m.Value) == "{}" }), nil
	}
	if h.Shape.Type != "" {
		entry = entry.WithText("type", h.Shape.Type)
	}
	if h.Shape.CommandList {
		entry = entry.With("command", rawjson.Of(append([]string{s.Command}, s.Args...)))
	} else {
		entry = entry.WithText("command", s.Command).With("args", rawjson.Of(s.Args))
	}
	env := s.Entry().Object("env")
	for _, name := range s.EnvVars {
		switch passes := h.Launch.Passes(name); {
		case h.Shape.Reference != "" && (!passes || h.Launch.Withholds == nil):
			env = env.WithText(name, strings.Replace(h.Shape.Reference, "%s", name, 1))
		case !passes:
			lost = append(lost, name)
		}
	}
	if len(env) > 0 {
		entry = entry.With(h.EnvKey(), env.Value())
	}
	if unit := h.Dialect.TimeoutUnit; unit > 0 {
		entry = entry.With("timeout", rawjson.Of(int64(s.ToolTimeout()/unit)))
	}
	return entry, lost
}

// EnvKey returns the key of an entry's variables.
func (h *Host) EnvKey() string { return cmp.Or(h.Shape.EnvKey, "env") }
