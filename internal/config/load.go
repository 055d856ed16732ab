package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

const maxFileSize = 64 << 20 // Claude Code keeps its history in the same file

// An Error is a fault in a config file.
type Error struct {
	File         string
	Line, Column int    // from 1; 0 if the fault has no one place
	Source       string // that line's text
	Cause        string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Cause)
}

// A Source says where a config and the values of its variables come from.
type Source struct {
	File string
	// Optional makes a missing file mean the default config.
	Optional bool
	// LookupEnv finds a variable. If it is nil, the process's environment is used.
	LookupEnv func(name string) (string, bool)
	// Secret finds the value of ${secret:NAME}.
	Secret func(name string) (string, error)
}

// Load reads the config and expands its variables. A fault in the file is an
// [*Error]; one that concerns a single server is left in that server's Err.
func (src Source) Load() (*Config, error) {
	data, err := Read(src.File)
	if err != nil && (!src.Optional || !errors.Is(err, fs.ErrNotExist)) {
		return nil, &Error{File: src.File, Cause: fmt.Sprintf("cannot be read: %v. Check the path given by --config or PATCHBAY_CONFIG", pathless(err))}
	}
	cfg, err := Parse(src.File, data)
	if err != nil {
		return nil, err
	}
	if cfg.Servers == nil {
		cfg.Servers = defaultServers()
	}
	cfg.Model.Err = src.expand(&cfg.Model)
	for _, server := range cfg.Servers {
		if server.On() {
			server.Err = src.Resolve(server)
		}
	}
	return cfg, nil
}

func pathless(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Read returns a config file's bytes as they are stored.
func Read(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("it is larger than %s", text.Size(maxFileSize))
	}
	return data, err
}

// Parse reads a config without expanding its variables. Servers is nil if the
// file has no table of servers.
func Parse(file string, data []byte) (*Config, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, &Error{File: file, Cause: err.Error()}
	}
	doc := &document{file: file, data: data}
	cfg := defaults()
	cfg.File = file
	read := doc.readTOML
	if isJSON(file, data) {
		read = doc.readJSON
	}
	tree, err := read(cfg)
	if err != nil {
		return nil, err
	}
	if err := doc.check(cfg, "", tree.Value(), reflect.TypeFor[Config]()); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(tree.Value(), cfg); err != nil {
		return nil, doc.wrongValue(err)
	}
	for name, server := range cfg.Servers {
		if server == nil {
			return nil, doc.errorAt(jsontext.Pointer("/mcp_servers").AppendToken(name), "server %q is empty. Give it a command, url or builtin", name)
		}
		server.Name, server.Pin = name, cmp.Or(server.Pin, cfg.Pin)
	}
	return cfg, doc.checkRules(cfg.Rules)
}

func isJSON(file string, data []byte) bool {
	data = bytes.TrimSpace(data)
	return strings.HasPrefix(strings.ToLower(filepath.Ext(file)), ".json") ||
		bytes.HasPrefix(data, []byte("{")) || bytes.HasPrefix(data, []byte("/"))
}

// defaultServers is what a user has before adding any server.
func defaultServers() map[string]*Server {
	servers := map[string]*Server{"system": {Name: "system", Builtin: "system"}}
	if dir, err := os.Getwd(); err == nil && !TooBroad(dir) {
		servers["files"] = &Server{Name: "files", Builtin: "files", Roots: Strings{"."}}
	}
	return servers
}

// TooBroad reports whether dir is the root or the home directory, which are
// served only to a user who names them.
func TooBroad(dir string) bool {
	home, _ := os.UserHomeDir()
	a, errA := os.Stat(dir)
	b, errB := os.Stat(home)
	return filepath.Dir(dir) == dir || errA == nil && errB == nil && os.SameFile(a, b)
}

// A document is a config file's text, for saying where its faults are.
type document struct {
	file string
	data []byte
	// offset finds where a key is written, or returns -1.
	offset func(jsontext.Pointer) int
}

func (d *document) errorAt(key jsontext.Pointer, format string, args ...any) *Error {
	offset := d.offset(key)
	for ; offset < 0 && key != ""; offset = d.offset(key) {
		key = key.Parent()
	}
	return d.errorAtOffset(offset, fmt.Sprintf(format, args...))
}

func (d *document) errorAtOffset(offset int, cause string) *Error {
	if offset < 0 {
		return &Error{File: d.file, Cause: cause}
	}
	before := d.data[:min(offset, len(d.data))]
	start := bytes.LastIndexByte(before, '\n') + 1
	source, _, _ := bytes.Cut(d.data[start:], []byte("\n"))
	return &Error{
		File:   d.file,
		Line:   bytes.Count(before, []byte("\n")) + 1,
		Column: utf8.RuneCount(before[start:]) + 1,
		Source: string(bytes.TrimSuffix(source, []byte("\r"))),
		Cause:  cause,
	}
}

// errorAtLine places a fault that a parser reported by line and byte column.
func (d *document) errorAtLine(line, column int, cause string) *Error {
	offset := column - 1
	for text := range bytes.Lines(d.data) {
		if line--; line < 1 {
			break
		}
		offset += len(text)
	}
	return d.errorAtOffset(offset, cause)
}

func (d *document) wrongValue(err error) *Error {
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return &Error{File: d.file, Cause: err.Error()}
	}
	want := "a table"
	switch wrong.GoType.Kind() {
	case reflect.String:
		want = "a string in quotes"
	case reflect.Bool:
		want = "true or false, without quotes"
	case reflect.Int:
		want = "a whole number, without quotes"
	case reflect.Float64:
		want = "a number, without quotes"
	case reflect.Slice:
		want = `a list, such as ["a", "b"]`
		if wrong.GoType.Elem().Kind() == reflect.Struct {
			want = "a list of tables, each under [[" + wrong.JSONPointer.LastToken() + "]]"
		}
	default:
	}
	cause := "must be " + want
	if wrong.Err != nil && strings.HasPrefix(wrong.Err.Error(), "must be") {
		cause = wrong.Err.Error()
	}
	return d.errorAt(wrong.JSONPointer, "%s %s", dotted(wrong.JSONPointer), cause)
}

func dotted(key jsontext.Pointer) string {
	var names []string
	for name := range key.Tokens() {
		names = append(names, name)
	}
	return strings.Join(names, ".")
}

// table encodes what a parser read, for the checks and the decoding that both formats share.
func table(v any) (rawjson.Object, error) {
	data, err := json.Marshal(v, json.Deterministic(true))
	return rawjson.AsObject(data), err
}
