package config

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// Table is the name of Patchbay's table of servers.
const Table = "mcp_servers"

// serverTables are the names under which JSON files keep their servers.
var serverTables = []string{"mcpServers", "servers", "context_servers", Table, "mcp"}

// A Document is a TOML or JSON file whose syntax is sound.
type Document struct {
	File string
	JSON bool
	// Tree is the whole file as standard JSON.
	Tree rawjson.Object

	data []byte
	// offset finds where a key is written, or returns -1.
	offset func(jsontext.Pointer) int
}

// ReadDocument is [ParseDocument] for a stored file.
func ReadDocument(file string) (*Document, error) {
	data, err := Read(file)
	if err != nil {
		return nil, &Error{File: file, Cause: fmt.Sprintf("cannot be read: %v", pathless(err))}
	}
	return ParseDocument(file, data)
}

// ParseDocument reads a file's syntax. JSON may have comments and trailing commas.
func ParseDocument(file string, data []byte) (*Document, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, &Error{File: file, Cause: err.Error()}
	}
	start := bytes.TrimSpace(data)
	extension := strings.ToLower(filepath.Ext(file))
	d := &Document{File: file, data: data}
	d.JSON = strings.HasPrefix(extension, ".json") || bytes.HasPrefix(start, []byte("{")) ||
		bytes.HasPrefix(start, []byte("/")) && (extension != ".toml" || bytes.HasSuffix(start, []byte("}")))
	if err := d.read(); err != nil {
		return nil, d.correct(err, (*Document).read)
	}
	return d, nil
}

func (d *Document) read() error {
	if d.JSON {
		return d.readJSON()
	}
	return d.readTOML()
}

// Table returns the name of the file's table of servers, or "" if it has none.
func (d *Document) Table() string {
	names := []string{Table}
	if d.JSON {
		names = serverTables
	}
	if i := slices.IndexFunc(names, d.Tree.Has); i >= 0 {
		return names[i]
	}
	return ""
}

// Entries returns the members of the named table of servers. It fails if that
// table is misspelt, or holds servers under a name that its host does not read.
func (d *Document) Entries(table string) (rawjson.Object, error) {
	key := jsontext.Pointer("").AppendToken(table)
	for _, m := range d.Tree {
		otherTable := m.Name != "mcp" && slices.Contains(serverTables, m.Name) && !d.Tree.Has(table)
		if m.Name != table && m.Value.Kind() == '{' && (otherTable || text.Misspelt(m.Name, []string{table}) != "") {
			return nil, d.misspelt(jsontext.Pointer("").AppendToken(m.Name), table)
		}
	}
	if len(d.Tree)-len(d.Tree.Without(table)) > 1 {
		return nil, d.twice(key)
	}
	entries := d.Tree.Object(table)
	if entries == nil && d.Tree.Has(table) {
		return nil, d.errorAt(key, "%s must be a table, with each server under its name", table)
	}
	seen := map[string]bool{}
	for _, m := range entries {
		if seen[m.Name] {
			return nil, d.twice(key.AppendToken(m.Name))
		}
		seen[m.Name] = true
	}
	return entries, nil
}

// Value returns what the file holds at key, or nil.
func (d *Document) Value(key ...string) rawjson.Value {
	table := d.Tree
	for _, name := range key[:len(key)-1] {
		table = table.Object(name)
	}
	return table.Get(key[len(key)-1])
}

// Server reads a host's entry at key as a table of Patchbay's that means the same.
func (d *Document) Server(dialect Dialect, key ...string) (*Server, error) {
	var pointer jsontext.Pointer
	for _, name := range key {
		pointer = pointer.AppendToken(name)
	}
	return corrected(d, func(d *Document) (*Server, error) {
		return d.server(&Config{Foreign: true}, dialect, pointer, d.Value(key...))
	})
}

func (d *Document) server(cfg *Config, dialect Dialect, key jsontext.Pointer, value rawjson.Value) (*Server, error) {
	entry := rawjson.AsObject(value)
	if entry == nil {
		return nil, d.errorAt(key, "%s must be a table with a command, url or builtin", dotted(key))
	}
	if d.JSON {
		entry = dialect.keys(entry)
	}
	server := &Server{Name: key.LastToken()}
	if err := d.decode(cfg, key, entry, server); err != nil {
		return nil, err
	}
	if cfg.Foreign {
		dialect.variables(server)
	}
	return server, nil
}

func (d *Document) decode(cfg *Config, key jsontext.Pointer, table rawjson.Object, into any) error {
	if err := d.check(cfg, key, table.Value(), reflect.TypeOf(into)); err != nil {
		return err
	}
	if err := json.Unmarshal(table.Value(), into); err != nil {
		return d.wrongValue(key, err)
	}
	return nil
}

// config reads the whole file. Of JSON, which only hosts write, it takes the servers alone.
func (d *Document) config(dialect Dialect) (*Config, error) {
	cfg := defaults()
	cfg.File, cfg.Foreign = d.File, d.Foreign()
	table := Table
	if d.JSON {
		table = cmp.Or(dialect.Table, d.Table(), serverTables[0])
	}
	entries, err := d.Entries(table)
	if err != nil {
		return nil, err
	}
	if d.JSON && entries == nil {
		return nil, d.errorAtOffset(-1, "there are no servers in it. Put them under \""+table+"\"")
	}
	if settings := d.Tree.Without(table); !d.JSON {
		if settings.Get("model").Kind() == '"' {
			settings = settings.Without("model")
		}
		if err := d.decode(cfg, "", settings, cfg); err != nil {
			return nil, err
		}
	}
	if entries != nil {
		cfg.Servers = map[string]*Server{}
	}
	for _, m := range entries {
		server, err := d.server(cfg, dialect, jsontext.Pointer("/"+table).AppendToken(m.Name), m.Value)
		if err != nil {
			return nil, err
		}
		server.Pin = cmp.Or(server.Pin, cfg.Pin)
		cfg.Servers[m.Name] = server
	}
	return cfg, d.checkRules(cfg.Rules)
}
