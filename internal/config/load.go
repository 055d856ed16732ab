package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/patchbay/patchbay/internal/text"
)

const maxFileSize = 64 << 20 // Claude Code keeps its history in the same file

// A Source says where a config and the values of its variables come from.
type Source struct {
	File string
	// Optional makes a missing file mean the default config.
	Optional bool
	// Dialect tells how a host's file is written. If it is nil, no host is assumed.
	Dialect func(*Document) Dialect
	// LookupEnv finds a variable. If it is nil, the process's environment is used.
	LookupEnv func(name string) (string, bool)
	// Secret finds the value of ${secret:NAME}.
	Secret func(name string) (string, error)
	// KeepTilde leaves a leading ~ as it is, as hosts do.
	KeepTilde bool

	// member is the team member for whom a table is resolved, or nil for the owner.
	member *member
}

// Load reads the config and expands its variables. A fault in the file is an
// [*Error]; one that concerns a single server is left in that server's Err.
func (src Source) Load() (*Config, error) {
	data, err := src.Read()
	if err != nil {
		return nil, err
	}
	return src.LoadText(data)
}

// Read returns the file's bytes, or none for an optional file that is missing.
func (src Source) Read() ([]byte, error) {
	data, err := Read(src.File)
	if err != nil && (!src.Optional || !errors.Is(err, fs.ErrNotExist)) {
		return nil, &Error{File: src.File, Cause: fmt.Sprintf("cannot be read: %v. Check the path given by --config or PATCHBAY_CONFIG", pathless(err))}
	}
	return data, nil
}

// LoadText is [Source.Load] with data in place of the file's content.
func (src Source) LoadText(data []byte) (*Config, error) {
	cfg, err := src.Parse(data)
	if err != nil {
		return nil, err
	}
	if cfg.Servers == nil {
		cfg.Servers = DefaultServers()
	}
	if err := src.resolveStore(cfg); err != nil {
		return nil, err
	}
	cfg.Team.Err = src.resolveTeam(&cfg.Team)
	cfg.Model.Err = src.expand(&cfg.Model)
	if err := src.resolveEmbeddings(cfg.Embeddings); err != nil {
		cfg.Embeddings, cfg.Warnings = nil, append(cfg.Warnings, "tools are ranked by their words alone, because [embeddings] cannot be used: "+err.Error())
	}
	for name, server := range cfg.Servers {
		if server.On() {
			if server.Err = server.keepTemplate(); server.Err == nil {
				server.Err = src.Resolve(server)
			}
		}
		if server.Builtin == "files" && server.Roots == nil {
			if dir, err := os.Getwd(); err != nil || TooBroad(dir) {
				delete(cfg.Servers, name)
			}
			server.Roots = Strings{"."}
		}
		if cfg.leadsBack(server) {
			delete(cfg.Servers, name)
		}
	}
	return cfg, nil
}

func (src Source) resolveEmbeddings(e *Embeddings) error {
	if err := src.expand(e); err != nil {
		return err
	}
	return e.Check()
}

// Check says what e lacks. It has no default address, because all that is embedded is sent there. e may be nil.
func (e *Embeddings) Check() error {
	switch {
	case e != nil && e.Name == "":
		return errors.New(`it names no model. Add one, as in name = "bge-m3"`)
	case e != nil && e.BaseURL == "":
		return errors.New(`it has no address. Add one, as in base_url = "http://localhost:11434/v1", or "https://api.openai.com/v1" for OpenAI`)
	}
	return nil
}

// Parse reads a config without expanding its variables. Servers is nil if the
// file has no table of servers.
func Parse(file string, data []byte) (*Config, error) { return Source{File: file}.Parse(data) }

// Parse is the function [Parse] for a file that may be in a host's dialect.
func (src Source) Parse(data []byte) (*Config, error) {
	doc, err := ParseDocument(src.File, data)
	if err != nil {
		return nil, err
	}
	var dialect Dialect
	if src.Dialect != nil && doc.Foreign() {
		dialect = src.Dialect(doc)
	}
	dialect.Lenient = true
	return corrected(doc, func(d *Document) (*Config, error) { return d.config(dialect) })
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

// ReadText is [Read] for a file that is wanted as UTF-8, however an editor saved it.
func ReadText(file string) (string, error) {
	data, err := Read(file)
	if err == nil {
		data, err = text.Decode(data)
	}
	return string(data), err
}

// DefaultServers returns what a user has before adding any server. A files
// server with no roots serves the working directory, unless that is [TooBroad].
func DefaultServers() map[string]*Server {
	return map[string]*Server{
		"system": {Name: "system", Builtin: "system"},
		"files":  {Name: "files", Builtin: "files"},
	}
}

// TooBroad reports whether dir is the root or the home directory, which are
// served only to a user who names them.
func TooBroad(dir string) bool {
	home, _ := os.UserHomeDir()
	return filepath.Dir(dir) == dir || sameFile(dir, home)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
