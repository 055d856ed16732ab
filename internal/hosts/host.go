// Package hosts knows the programs that start MCP servers: where each keeps its
// config, how it launches a server, and what it cannot take.
package hosts

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/text"
)

// A Host is a program that starts MCP servers for a model.
type Host struct {
	Name    string // as typed on the command line
	Title   string // as its makers write it
	Serving Serving

	// Config is the user's own config, and Project a project's, from its root.
	Config  Path
	Project string
	// Instructions is the file that the model reads in every session, if there is one.
	Instructions Path

	Dialect config.Dialect
	Shape   Shape
	Launch  Launch
	Limits  Limits

	// permissions reads what the host allows a server, where that is kept outside its entry.
	permissions func(*config.Document, *Entry)
}

// A Shape is how the host wants an entry for a child process written.
type Shape struct {
	// Type is the value of "type", if the host has that key.
	Type string
	// CommandList says that "command" holds the arguments too.
	CommandList bool
	// EnvKey is the host's name for "env", if it has another.
	EnvKey string
	// Reference formats a variable's name so that the host puts in its value.
	Reference string
}

// Limits are what a host cannot take. A zero field is no known limit.
type Limits struct {
	// NoComments and NoTrailingCommas say what the host's reader of JSON refuses.
	NoComments, NoTrailingCommas bool

	Tools int
	// NameFormat makes the model's name for a tool from the server's and the tool's.
	NameFormat string
	NameChars  int
	// Renames says that the host shortens a long name and tells clashing ones apart, so the tool still works.
	Renames bool
	// NoBooleanSchemas says that one property whose schema is true or false loses the server all its tools.
	NoBooleanSchemas bool
	// Unattended names the host's mode that refuses tools which need approval.
	Unattended string
}

// Serving is what the gateway fits to the host that started it.
type Serving struct {
	// Asks says that the host itself asks its user before a call that is not a read.
	Asks bool
	// OwnSearch says that the host keeps a long tool list out of the model's context.
	OwnSearch bool
	// PageBytes is the size above which the host cuts a result, or 0 if that is unknown.
	PageBytes int
	// Patience is how long a tool list may wait for servers that are not cached,
	// safely under what the host waits, or 0 if that is unknown.
	Patience time.Duration
}

// Find returns the host with the given name.
func Find(name string) (*Host, error) {
	for _, h := range All() {
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
	}
	return nil, fmt.Errorf("there is no host called %q.%s The hosts are %s", name, text.Suggest(name, Names()), text.List(Names(), "and"))
}

// Names returns the names of all hosts.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// Recognize returns the host whose config doc is, going by its path and then by
// its table of servers. If nothing tells, the host has no Name and no limits.
func Recognize(doc *config.Document) *Host {
	file, _ := filepath.Abs(doc.File)
	for _, h := range All() {
		name := path.Base(h.Config[len(h.Config)-1])
		ownName := name != "mcp.json" && name != "settings.json" && name == filepath.Base(file)
		if file == h.Config.Find() || ownName && doc.JSON || h.Project != "" && strings.HasSuffix(filepath.ToSlash(file), "/"+h.Project) {
			return h
		}
	}
	for _, h := range All() {
		if table := doc.Table(); h.Dialect.Table == table && table != commonTable && doc.JSON != h.TOML() || !doc.JSON && h.TOML() {
			return h
		}
	}
	return &Host{Title: "the host", Dialect: config.Dialect{Table: cmp.Or(doc.Table(), commonTable), Lenient: true}}
}

// DialectOf is for [config.Source.Dialect].
func DialectOf(doc *config.Document) config.Dialect {
	dialect := Recognize(doc).Dialect
	dialect.Table = "" // only doctor minds a table that the host itself would not read
	return dialect
}

// TOML reports whether the host's config is TOML, with the same keys as Patchbay's.
func (h *Host) TOML() bool { return strings.HasSuffix(h.Project, ".toml") }

// Flaw returns what Patchbay reads in doc and the host refuses, or nil.
func (h *Host) Flaw(doc *config.Document) *config.Error {
	if !h.Limits.NoTrailingCommas {
		return nil
	}
	flaw := doc.Strict(!h.Limits.NoComments)
	if flaw != nil {
		flaw.Cause += ", and " + h.Title + " reads no such JSON"
	}
	return flaw
}
