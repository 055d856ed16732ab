package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/proc"
	"github.com/patchbay/patchbay/internal/secret"
	"github.com/patchbay/patchbay/internal/upstream"
)

// errHostHolds is the value of a variable that the host asks its user for.
var errHostHolds = errors.New("only the host has the value")

// checkHost examines a host's config. Patchbay need not be in it.
func (x *exam) checkHost(ctx context.Context, doc *config.Document) error {
	h := x.Host
	if flaw := h.Flaw(doc); flaw != nil {
		x.findings = append(x.findings, configFault(flaw))
	}
	entries, err := h.Entries(doc)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		x.findings = append(x.findings, warning("config", "the file has no servers.").fix("Put them under %q.", h.Dialect.Table))
	}
	x.grace = h.Launch.Grace
	if millis, err := strconv.Atoi(string(doc.Tree.Get("mcp_optional_startup_grace_ms"))); err == nil {
		x.grace = time.Duration(millis) * time.Millisecond
	}
	here, _ := os.Getwd()
	tasks := map[string]func(){}
	for _, e := range entries {
		if e.Nested() && e.Project != here {
			continue
		}
		p := &patient{name: e.Name, entry: e, written: e.Server, status: Disabled}
		if e.Nested() {
			p.name += " (this project)"
		}
		if x.patients = append(x.patients, p); x.prepare(p) {
			tasks[p.name] = func() { x.startAsHost(ctx, p) }
		}
	}
	x.inParallel(tasks)
	for _, p := range x.patients {
		p.find(x.tooSlow(ctx, p, len(tasks)))
	}
	x.checkHostVersion(ctx)
	x.checkHostTools()
	x.checkExposure(x.File, "")
	return nil
}

// prepare reads an entry as the host does, and reports whether there is anything to start.
func (x *exam) prepare(p *patient) bool {
	e := p.entry
	if e.Err != nil {
		p.fail(configFault(e.Err))
		return false
	}
	p.server = e.Server.Clone()
	err := config.Source{KeepTilde: true, Secret: func(string) (string, error) { return "", errHostHolds }}.Resolve(p.server)
	x.secrets = slices.Concat(x.secrets, e.Server.Secrets(), p.server.Secrets())
	switch {
	case !e.Server.On():
		return false
	case e.Extension():
		p.status = Unchecked
		return false
	case err != nil:
		p.fail(x.unusable(p, err))
		return false
	}
	if flaw := x.entryFault(p); flaw != nil {
		p.fail(flaw)
		return false
	}
	p.allowed = x.Host.StartTimeout(p.server)
	p.server.StartupSeconds, p.server.Protocol, p.server.Sandbox = p.allowed.Seconds(), x.Host.Launch.Revision, nil
	if err := x.surround(p); err != nil {
		p.fail(fault("config", "its envFile cannot be read.").because(err.Error()).fix("Create the file, or remove envFile."))
		return false
	}
	p.find(x.variableFindings(p)...)
	return true
}

// surround gives a child the environment and folder that the host would.
func (x *exam) surround(p *patient) error {
	p.env, p.dir = x.Host.Launch.Environ(p.server.EnvVars...), p.server.Cwd
	if p.dir == "" && x.Host.Launch.Desktop == hosts.Always {
		p.dir = string(filepath.Separator)
	}
	if file := p.entry.Raw.Text("envFile"); file != "" {
		home, _ := os.UserHomeDir()
		content, err := config.ReadText(strings.NewReplacer("${workspaceFolder}", cmp.Or(p.entry.Project, "."), "${userHome}", home).Replace(file))
		if err != nil {
			return err
		}
		for line := range strings.Lines(content) {
			if name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "="); ok && !strings.HasPrefix(name, "#") {
				name, value = strings.TrimSpace(name), strings.Trim(value, ` "'`)
				if p.env = append(p.env, name+"="+value); config.LooksSecret(name, value) {
					x.secrets = append(x.secrets, value)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.server.Env)) {
		p.env = append(p.env, name+"="+string(p.server.Env[name]))
	}
	return nil
}

// connect starts a server outside the gateway. The caller must close it.
func (x *exam) connect(p *patient, s *config.Server) *upstream.Server {
	return upstream.New(s, upstream.Options{
		Version: x.Version,
		Mask:    secret.NewMasker(x.secrets).Text, // before a long line is cut, perhaps in a secret
		Command: func(*config.Server) (*exec.Cmd, error) {
			path, _ := p.getenv("PATH")
			program, err := proc.LookPath(s.Command, path)
			if err != nil {
				return nil, err
			}
			cmd := exec.Command(program, s.Args...)
			cmd.Env, cmd.Dir = p.env, p.dir
			return cmd, nil
		},
	})
}

func (x *exam) startAsHost(ctx context.Context, p *patient) {
	server := x.connect(p, p.server)
	defer server.Close()
	x.start(ctx, p, func(ctx context.Context) (upstream.Status, error) {
		err := server.Refresh(ctx, "")
		return server.Status(""), err
	})
	if p.status != OK {
		return
	}
	p.listing = server.Listing("")
	enabled, disabled := glob.New(p.server.EnabledTools), glob.New(p.server.DisabledTools)
	for _, tool := range p.listing.Tools {
		if name := tool.Text("name"); (p.server.EnabledTools == nil || enabled.Match(name)) && !disabled.Match(name) {
			p.tools = append(p.tools, tool)
		}
	}
	p.find(x.wrongTransport(p), x.desktopPath(p))
	if p.server.IsPatchbay() {
		p.find(x.behindPatchbay(p)...)
	}
}

// behindPatchbay finds what Patchbay's servers lack when this host starts Patchbay.
func (x *exam) behindPatchbay(p *patient) (findings []*Finding) {
	source := x.Source
	source.File, source.LookupEnv = cmp.Or(p.server.PatchbayConfig(), x.Home.Config), p.getenv
	_, cfg, err := readOwn(source)
	if err != nil {
		return []*Finding{configFault(err)}
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Servers)) {
		s := cfg.Servers[name]
		if !s.On() {
			continue
		}
		needed := slices.Clone(s.EnvVars)
		if unset, ok := errors.AsType[*config.UnsetError](s.Err); ok {
			needed = append(needed, unset.Name)
		}
		for _, variable := range needed {
			if p.withheld(variable) {
				findings = append(findings, fault("variables", "its server %s needs %s, which %s does not pass on.", name, variable, x.title()).
					fix("Run `patchbay install %s` again, or keep the value with `patchbay secret set`.", x.Host.Name))
			} else if _, set := p.getenv(variable); !set {
				findings = append(findings, fault("variables", "its server %s needs %s, which is not set.", name, variable).
					fix("Set it where %s is started, or keep the value with `patchbay secret set`.", x.title()))
			}
		}
		if found := p.terminalOnly(s.Command); found != "" && s.Env["PATH"] == "" {
			findings = append(findings, fault("command", "its server %s runs %s, which is only on the terminal's PATH.", name, s.Command).
				fix("Run `patchbay install %s` again, or give that server command = %q.", x.Host.Name, found))
		}
	}
	return findings
}

// entryFault finds what keeps the host from using an entry that Patchbay could.
func (x *exam) entryFault(p *patient) *Finding {
	h, s := x.Host, p.server
	behind := fmt.Sprintf("Run `patchbay install %s --move`, and Patchbay serves it.", h.Name)
	switch {
	case s.Builtin != "":
		return fault("config", "builtin is Patchbay's key, and %s does not know it.", h.Title).fix("%s", behind)
	case s.URL != "" && h.Launch.NoURL:
		return fault("transport", "%s takes no url in this file.", h.Title).fix("Add it as a connector in the app. Or: %s", behind)
	case s.URL != "" && h.Launch.NeedsType && !p.entry.Raw.Has("type"):
		return fault("transport", "it has a url but no type, so %s does not use it.", h.Title).fix(`Add "type": "http".`)
	}
	return nil
}
