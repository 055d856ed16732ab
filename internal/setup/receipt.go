package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchbay/patchbay/internal/atomicfile"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// A receipt is all that install has done for one host's config. It is private,
// since it holds that config as it was.
type receipt struct {
	Host    string   `json:"host"`
	File    string   `json:"file"`
	Undos   []undo   `json:"undos"` // oldest first
	Moves   []move   `json:"moves"`
	Secrets []string `json:"secrets"`
}

func (p *Plan) receiptDir() string { return filepath.Join(p.opts.Home.State, "installs") }

func (p *Plan) receiptPath(file string) string {
	return filepath.Join(p.receiptDir(), digest(file)[:16]+".json")
}

// readReceipt returns an empty receipt if there is none.
func readReceipt(path string) (*receipt, error) {
	r := new(receipt)
	data, err := os.ReadFile(path)
	if err == nil {
		err = rawjson.Decode(data, r)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the record of an earlier install cannot be read: %w. Delete %s to go on without it", err, path)
	}
	return r, nil
}

func (r *receipt) save(path string) error {
	if err := atomicfile.Write(path, rawjson.Of(r), 0o600); err != nil {
		return fmt.Errorf("nothing was installed, because what uninstall needs could not be kept: %w", err)
	}
	return nil
}

// receipts returns those that can be read.
func (p *Plan) receipts() (all []*receipt) {
	entries, _ := os.ReadDir(p.receiptDir())
	for _, entry := range entries {
		if r, err := readReceipt(filepath.Join(p.receiptDir(), entry.Name())); err == nil {
			all = append(all, r)
		}
	}
	return all
}

// record adds the plan's edits to the receipt, which is saved ahead of them.
func (p *Plan) record(in Installation, moves []move) error {
	path := p.receiptPath(in.File)
	r, err := readReceipt(path)
	if err != nil {
		return err
	}
	r.Host, r.File = in.Host.Name, in.File
	r.Moves, r.Secrets = append(r.Moves, moves...), slices.AppendSeq(r.Secrets, maps.Keys(p.secrets))
	for _, d := range p.drafts {
		if d.Changed() {
			u := d.undo()
			u.Own = d == p.own
			r.Undos = append(r.Undos, u)
			p.before = func() error { return r.save(path) }
		}
	}
	return nil
}

// remindHosts says which hosts have yet to hear of the variables that a new server needs.
func (p *Plan) remindHosts(s *config.Server) {
	names := s.Variables()
	if len(names) == 0 {
		return
	}
	for _, r := range p.receipts() {
		p.note("Run `patchbay install %s` again, so that it passes on %s.", r.Host, text.List(names, "and"))
	}
}
