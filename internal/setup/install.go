package setup

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// entryName is what hosts call Patchbay.
const entryName = "patchbay"

const (
	instructionsMark = "<!-- patchbay -->"
	instructions     = instructionsMark + `
## Tools

The patchbay MCP server has tools for this machine and the services connected to it.
When a question depends on files, data or live state, call a tool and answer from its result. Do not guess.
If no tool fits, or a call fails, say so.
<!-- /patchbay -->
`
)

// An Installation says how Patchbay is to be put into a host.
type Installation struct {
	Host *hosts.Host
	// File is the host's config, and Program this executable. Both are absolute.
	File, Program string
	// Move takes the host's servers behind Patchbay.
	Move bool
	// Instructions tells the host's model to use tools.
	Instructions bool
}

// isGateway reports whether an entry starts Patchbay, even one that has since been renamed or moved.
func isGateway(e *hosts.Entry) bool {
	return e.Server != nil && (e.Server.IsPatchbay() || e.Name == entryName && slices.Contains(e.Server.Args, "serve"))
}

// gatewayEntry returns the host's entry that serves this config, or nil.
func (p *Plan) gatewayEntry(h *hosts.Host, file *draft) (*hosts.Entry, error) {
	doc, err := file.Document()
	if err != nil {
		return nil, err
	}
	entries, err := h.Entries(doc)
	var found *hosts.Entry
	for _, e := range entries {
		if e.Server != nil {
			p.hide(e.Server)
		}
		switch {
		case e.Nested() || !isGateway(e):
		case e.Name == entryName:
			found = e
		case found == nil && slices.Contains([]string{"", p.own.Path}, e.Server.PatchbayConfig()):
			found = e
		}
	}
	return found, err
}

// Install puts Patchbay into a host's config.
func (p *Plan) Install(ctx context.Context, in Installation) error {
	h := in.Host
	file, err := p.open(in.File)
	if err != nil {
		return err
	}
	old, err := p.gatewayEntry(h, file)
	if err != nil {
		return err
	}
	doc, _ := file.Document() // gatewayEntry has read it
	if doc.JSON == h.TOML() {
		return fmt.Errorf("%s is not in the format that %s reads. Check --file; its own config is %s", in.File, h.Title, h.Config.Find())
	}
	if old == nil && doc.Value(h.Dialect.Table, entryName) != nil {
		return fmt.Errorf("%s has an entry called %s that does not start Patchbay. Rename or remove it, and install again", in.File, entryName)
	}
	if flaw := h.Flaw(doc); flaw != nil {
		p.note("%v", flaw)
	}
	var moves []move
	var approved []string
	if in.Move {
		all, _ := p.arrivals(h, doc)
		if moves, approved, err = p.move(ctx, h, file, all); err != nil {
			return err
		}
	}
	cfg, err := p.source().Parse([]byte(p.own.Text))
	if err != nil {
		return err
	}
	if !p.opts.Source.Optional && !p.own.Exists() && !p.own.Changed() {
		return fmt.Errorf("%s does not exist, so %s could not start Patchbay with it. Check --config and PATCHBAY_CONFIG", p.own.Path, h.Title)
	}
	if err := p.writeEntry(in, file, old, p.launch(in, cfg), approved); err != nil {
		return err
	}
	if in.Instructions {
		if err := p.instruct(in); err != nil {
			return err
		}
	}
	if err := p.warm(ctx, cfg, moves); err != nil {
		return err
	}
	if file.Changed() && !p.opts.DryRun {
		p.note("Restart %s to use Patchbay. `patchbay uninstall %s` undoes this.", h.Title, h.Name)
	}
	return p.record(in, moves)
}

// launch returns how the host is to start Patchbay.
func (p *Plan) launch(in Installation, cfg *config.Config) *config.Server {
	s := &config.Server{Command: in.Program, Args: []string{"serve", "--host", in.Host.Name}, Env: map[string]config.Scalar{}, EnvVars: cfg.Variables()}
	if !p.opts.Source.Optional {
		s.Args = append(s.Args, "--config", p.own.Path)
	}
	// The host's Patchbay must find the same files and programs as this one.
	places := []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"}
	if os.Getenv("PATCHBAY_HOME") != "" {
		s.Env["PATCHBAY_HOME"], places = config.Scalar(p.opts.Home.State), nil
	}
	if in.Host.Launch.Desktop != hosts.Never {
		places = append(places, "PATH")
	}
	for _, name := range places {
		if value := os.Getenv(name); value != "" {
			s.Env[name] = config.Scalar(value)
		}
	}
	// The keyring and the network may depend on these, and only Codex takes them by name alone.
	for _, name := range []string{
		"DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
	} {
		if in.Host.TOML() && os.Getenv(name) != "" && !slices.Contains(s.EnvVars, name) {
			s.EnvVars = append(s.EnvVars, name)
		}
	}
	s.EnvVars = slices.DeleteFunc(s.EnvVars, func(name string) bool { return s.Env[name] != "" })
	// A call may have to start its server, and Patchbay's own timeout should be the one that is reported.
	longest := config.DefaultStartupTimeout + config.DefaultToolTimeout
	for _, server := range cfg.Servers {
		if p.hide(server); server.On() {
			longest = max(longest, server.StartupTimeout()+server.ToolTimeout())
		}
	}
	s.ToolSeconds = (longest + 10*time.Second).Round(time.Second).Seconds()
	return s
}

// writeEntry adds Patchbay's entry, or updates it and keeps what the user has added.
func (p *Plan) writeEntry(in Installation, file *draft, old *hosts.Entry, s *config.Server, approved []string) error {
	h, name := in.Host, entryName
	var previous rawjson.Object
	if old != nil {
		name, previous = old.Name, old.Raw
		s.EnvVars = slices.Concat(old.Server.EnvVars, slices.DeleteFunc(s.EnvVars, func(v string) bool { return slices.Contains(old.Server.EnvVars, v) }))
		s.ToolSeconds = max(s.ToolSeconds, old.Server.ToolSeconds)
	}
	entry, lost := h.Write(s)
	if lost = slices.DeleteFunc(lost, previous.Object(h.EnvKey()).Has); len(lost) > 0 {
		p.note("%s cannot pass on %s. Store each with `patchbay secret set NAME`, and write ${secret:NAME} in Patchbay's config.", h.Title, text.List(lost, "and"))
	}
	if h.TOML() && len(approved) > 0 { // or `codex exec` would refuse what it ran before
		tools := rawjson.Object{}
		for _, tool := range approved {
			tools = tools.With(tool, rawjson.Object{}.WithText("approval_mode", "approve").Value())
		}
		entry = entry.With("tools", tools.Value())
	}
	return file.overlay(entry.Value(), previous, h.Dialect.Table, name)
}

func (p *Plan) instruct(in Installation) error {
	path := in.Host.InstructionsFor(in.File)
	if path == "" {
		p.note("%s has no instruction file for all projects. Paste this into its rules:\n%s", in.Host.Title, instructions)
		return nil
	}
	file, err := p.open(path)
	if err == nil && !strings.Contains(file.Text, instructionsMark) {
		file.add(instructions)
	}
	return err
}

// warm caches the lists of the servers that were not just moved, so that the host's first turn has them all.
func (p *Plan) warm(ctx context.Context, cfg *config.Config, moves []move) error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(cfg.Servers)), func(name string) bool {
		s := cfg.Servers[name]
		return !s.On() || s.IsPatchbay() || isDefault(s) || slices.ContainsFunc(moves, func(m move) bool { return m.Table == name })
	})
	answers, err := p.ask(ctx, names...)
	for _, name := range names {
		if a := answers[name]; a != nil && a.err != nil {
			p.note("%v", a.err)
		}
	}
	return err
}
