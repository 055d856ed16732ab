package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/secret"
)

// Options say what to check.
type Options struct {
	gateway.Options
	// File is a config to check in place of Patchbay's own, and Host the one
	// that reads it. If Host is nil, the file tells.
	File string
	Host *hosts.Host
	// Patience bounds the wait for a server or the model, whatever the config allows.
	Patience time.Duration
	// Progress is told what is still awaited, each time that changes.
	Progress func(waiting []string)
}

// An exam is one run of doctor.
type exam struct {
	Options
	patients []*patient
	// findings are those that concern no server.
	findings []*Finding
	secrets  []string
	model    string
	// grace is how long the host's turn waits for a server, or 0 if it waits for all.
	grace time.Duration
}

// Check examines a config, and starts its servers as its host would.
func Check(ctx context.Context, opts Options) *Report {
	x := &exam{Options: opts, secrets: slices.Concat(opts.Vault.Values(), new(config.Config).Secrets())}
	if err := x.run(ctx); err != nil {
		x.findings = append(x.findings, configFault(err))
	}
	return x.report()
}

func (x *exam) run(ctx context.Context) error {
	if x.File == "" {
		return x.checkOwn(ctx)
	}
	doc, err := config.ReadDocument(x.File)
	if err != nil {
		return err
	}
	if x.Host == nil && !doc.Foreign() && x.File != hosts.Recognize(doc).Config.Find() {
		x.Source.File, x.Source.Optional = x.File, false
		return x.checkOwn(ctx)
	}
	if x.Host == nil {
		x.Host = hosts.Recognize(doc)
	}
	return x.checkHost(ctx, doc)
}

// readOwn returns Patchbay's config as it is written, and with its variables expanded.
func readOwn(source config.Source) (written, loaded *config.Config, err error) {
	data, err := source.Read()
	if err != nil {
		return nil, nil, err
	}
	if written, err = source.Parse(data); err != nil {
		return nil, nil, err
	}
	loaded, err = source.LoadText(data)
	return written, loaded, err
}

// title names what starts the servers.
func (x *exam) title() string {
	if x.Host == nil {
		return "Patchbay"
	}
	return x.Host.Title
}

// inParallel runs the named tasks, and reports on their progress.
func (x *exam) inParallel(tasks map[string]func()) {
	var mu sync.Mutex
	waiting := slices.Sorted(maps.Keys(tasks))
	finish := func(name string) {
		mu.Lock()
		defer mu.Unlock()
		if waiting = slices.DeleteFunc(waiting, func(s string) bool { return s == name }); len(waiting) > 0 {
			x.Progress(waiting)
		}
	}
	finish("")
	var running sync.WaitGroup
	for name, task := range tasks {
		running.Go(func() {
			task()
			finish(name)
		})
	}
	running.Wait()
}

func (x *exam) report() *Report {
	r := &Report{File: cmp.Or(x.File, x.Source.File), Findings: x.findings, Model: x.model}
	if x.Host != nil {
		r.Host = x.Host.Name
	}
	for _, p := range x.patients {
		r.Findings, r.Servers = append(r.Findings, p.findings...), append(r.Servers, p.cost())
	}
	slices.SortStableFunc(r.Findings, func(a, b *Finding) int { return cmp.Compare(a.Level, b.Level) })
	masker := secret.NewMasker(x.secrets)
	for _, f := range r.Findings {
		for _, s := range []*string{&f.Cause, &f.Evidence, &f.Fix} {
			*s = masker.Text(config.Redact(*s))
		}
	}
	return r
}
