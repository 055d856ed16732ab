// Package setup puts servers into Patchbay's config, and Patchbay into hosts' configs.
package setup

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/secret"
	"github.com/patchbay/patchbay/internal/text"
)

// Options say where Patchbay's own files are, and how far a plan may go.
type Options struct {
	gateway.Options
	// DryRun writes nothing and starts no server.
	DryRun bool
	// NoCheck starts no server.
	NoCheck bool
}

// A Status is what became of a server.
type Status string

// The statuses.
const (
	Added    Status = "added"
	Present  Status = "present" // Patchbay already had it
	Skipped  Status = "skipped"
	Moved    Status = "moved"
	Stays    Status = "stays" // in its host
	Removed  Status = "removed"
	Restored Status = "restored" // to its host
)

// An Outcome is what became of one server.
type Outcome struct {
	Name   string `json:"name"`
	From   string `json:"from,omitzero"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitzero"`
}

// A Change is an edit of one file.
type Change struct {
	File    string `json:"file"`
	Backup  string `json:"backup,omitzero"`
	Deleted bool   `json:"deleted,omitzero"`
	Diff    string `json:"diff"`
}

// A Result is what a plan did, or would do. It holds no secret.
type Result struct {
	DryRun  bool      `json:"dry_run"`
	Servers []Outcome `json:"servers"`
	Changes []Change  `json:"changes"`
	Notes   []string  `json:"notes"`
}

// A Plan gathers edits in memory, so that nothing is written unless all of them can be made.
type Plan struct {
	opts Options
	own  *draft
	// drafts are saved in this order.
	drafts []*draft
	// secrets are yet to be stored.
	secrets map[string]string
	// hidden are the credentials that were seen on the way.
	hidden []string
	// before and after run around the saving of the drafts.
	before, after func() error

	result Result
}

// Begin opens Patchbay's own config, which need not exist.
func Begin(opts Options) (*Plan, error) {
	p := &Plan{opts: opts, secrets: map[string]string{}, result: Result{DryRun: opts.DryRun}}
	var err error
	p.own, err = p.open(opts.Source.File)
	return p, err
}

func (p *Plan) open(path string) (*draft, error) {
	if i := slices.IndexFunc(p.drafts, func(d *draft) bool { return d.Path == path }); i >= 0 {
		return p.drafts[i], nil
	}
	file, err := edit.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	if path != p.opts.Source.File {
		// Beside a host's config, a copy would leave the tokens that were moved for git or a model to find.
		file.Backup = filepath.Join(p.opts.Home.State, "backups", digest(path)[:8]+"-"+filepath.Base(path))
	}
	d := &draft{File: file}
	p.drafts = append(p.drafts, d)
	return d, nil
}

func (p *Plan) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.result.Notes, note) {
		p.result.Notes = append(p.result.Notes, note)
	}
}

func (p *Plan) report(o Outcome) { p.result.Servers = append(p.result.Servers, o) }

func (p *Plan) hide(s *config.Server) {
	for _, credential := range s.Credentials() {
		p.hidden = append(p.hidden, credential.Value)
	}
}

// source reads Patchbay's config with the secrets that are not stored yet.
func (p *Plan) source() config.Source {
	source := p.opts.Source
	source.Secret = func(name string) (string, error) {
		if value, ok := p.secrets[name]; ok {
			return value, nil
		}
		return p.opts.Vault.Get(name)
	}
	return source
}

// An answer is what a server said when it was started through the gateway.
type answer struct {
	tools []*call.Target
	err   error
}

func (a *answer) String() string {
	if a == nil {
		return "not started"
	}
	return text.Count(len(a.tools), "tool")
}

// ask starts the named servers as the config now stands, which also caches their
// lists. It has no answer from a server that it was not to start.
func (p *Plan) ask(ctx context.Context, names ...string) (map[string]*answer, error) {
	cfg, err := p.source().LoadText([]byte(p.own.Text))
	if err != nil || p.opts.DryRun || p.opts.NoCheck || len(names) == 0 {
		return nil, err
	}
	p.hidden = slices.Concat(p.hidden, cfg.Secrets(), p.opts.Vault.Values())
	g := gateway.New(p.opts.Options, cfg)
	defer g.Close()
	caller := &call.Caller{Door: "cli", OwnSearch: true}
	failed, answers := g.Verify(ctx, caller, slices.Compact(slices.Sorted(slices.Values(names)))...), map[string]*answer{}
	for _, name := range names {
		answers[name] = &answer{err: failed[name]}
	}
	for _, tool := range g.Known(caller).Tools {
		if a := answers[tool.Server.Name]; a != nil {
			a.tools = append(a.tools, tool)
		}
	}
	return answers, ctx.Err()
}

// Commit carries the plan out, unless it is a dry run. The file that gains
// a server is saved before the one that loses it, so that a failure loses none.
func (p *Plan) Commit() (*Result, error) {
	if p.own.Changed() {
		if _, err := config.Parse(p.own.Path, []byte(p.own.Text)); err != nil {
			return nil, fmt.Errorf("nothing was written, because the change would break the config: %w", err)
		}
	}
	if len(p.secrets) > 0 {
		p.note("Kept as secrets, out of the config: %s.", text.List(slices.Sorted(maps.Keys(p.secrets)), "and"))
	}
	p.describe()
	if p.opts.DryRun {
		return &p.result, nil
	}
	return &p.result, p.save()
}

func (p *Plan) describe() {
	masker := secret.NewMasker(p.hidden)
	clean := func(s string) string { return masker.Text(config.Redact(s)) }
	for _, d := range p.drafts {
		if d.Changed() {
			change := Change{File: d.Path, Deleted: d.doomed, Diff: clean(d.Diff())}
			if d.Exists() && !d.doomed {
				change.Backup = d.Backup
			}
			p.result.Changes = append(p.result.Changes, change)
		}
	}
	for i, o := range p.result.Servers {
		p.result.Servers[i].Detail = clean(o.Detail)
	}
	for i, note := range p.result.Notes {
		p.result.Notes[i] = config.Redact(note)
	}
}

func (p *Plan) save() error {
	for name, value := range p.secrets {
		if _, err := p.opts.Vault.Set(name, value); err != nil {
			return err
		}
	}
	if p.before != nil {
		if err := p.before(); err != nil {
			return err
		}
	}
	for _, d := range p.drafts {
		if err := d.save(); err != nil {
			return err
		}
	}
	if p.after != nil {
		return p.after()
	}
	return nil
}
