package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/upstream"
	"github.com/patchbay/patchbay/internal/wire"
)

// start has launch start a server and list its tools, and explains the first step that fails.
func (x *exam) start(ctx context.Context, p *patient, launch func(context.Context) (upstream.Status, error)) {
	bounded, cancel := context.WithTimeoutCause(ctx, x.Patience, upstream.ErrStartTimeout)
	defer cancel()
	var err error
	if p.start, err = launch(bounded); err != nil {
		p.fail(x.diagnose(ctx, p, err))
		return
	}
	if p.status = OK; p.start.PID != 0 {
		p.memory = Memory(p.start.PID)
	}
	if len(p.start.Stray) > 0 {
		p.find(fault("output", "it prints text on stdout, where only MCP messages belong. Some hosts hang up at that.").
			because(tail(p.start.Stray)).fix("Have it log to stderr: console.error in Node, print(…, file=sys.stderr) in Python."))
	}
}

func (x *exam) diagnose(ctx context.Context, p *patient, err error) *Finding {
	step := upstream.StepHandshake
	if failure, ok := errors.AsType[*upstream.StartError](err); ok {
		step, err = failure.Step, failure.Cause
	}
	mismatch, _ := errors.AsType[*upstream.VersionError](err)
	_, refused := errors.AsType[*wire.Error](err)
	_, exited := errors.AsType[*upstream.ExitError](err)
	switch {
	case step == upstream.StepConfig:
		return explained("config", err)
	case step == upstream.StepLaunch:
		return x.launchFault(p, err)
	case mismatch != nil:
		return x.versionFault(p, mismatch)
	case refused && step == upstream.StepList:
		return fault("tools", "it starts, but fails to list its tools.").because(err.Error()).fix("Check its own settings, or report this to its maker.")
	case refused:
		return fault("handshake", "it refuses the handshake.").because(err.Error()).fix("Check its own settings, and that it speaks a revision of MCP that %s does.", x.title())
	case errors.Is(err, upstream.ErrStartTimeout):
		return x.timeoutFault(p)
	case p.server.Builtin != "":
		return explained("start", err)
	case p.server.URL != "":
		return x.remoteFault(ctx, p, err)
	}
	if f := x.readSigns(p); f != nil {
		return f
	}
	f := fault("start", "%v before it answered.", err).because(p.output())
	if exited && f.Evidence == "" {
		return f.fix("It printed nothing. Check that its arguments make it serve MCP on stdio.")
	}
	return f.fix("Correct what its output names. Running the command in a terminal shows all of it.")
}

func (x *exam) versionFault(p *patient, mismatch *upstream.VersionError) *Finding {
	f := fault("handshake", "%v, which %s does not use with it.", mismatch, x.title())
	switch {
	case x.Host == nil && p.server.Protocol != "":
		return f.fix("Correct or remove its protocol key.")
	case x.Host != nil && slices.Contains(mismatch.Offered, wire.Stateless):
		return f.fix("Upgrade %s, or run `patchbay install %s --move`: Patchbay translates between revisions.", x.title(), x.Host.Name)
	}
	return f.fix("Upgrade the server or %s, whichever is older.", x.title())
}

func (x *exam) timeoutFault(p *patient) *Finding {
	waited := min(p.allowed, x.Patience)
	more := "Put it behind Patchbay, which answers the host from its cache."
	switch longer := max(4*waited, time.Minute).Round(time.Second); {
	case waited < p.allowed:
		more = fmt.Sprintf("%s would wait %s; --timeout makes doctor wait as long.", x.title(), p.allowed)
	case x.Host == nil || x.Host.TOML():
		more = "If it only needs longer, set " + x.setting("startup_timeout_sec", longer.Seconds()) + "."
	case x.Host.Launch.TimeoutCoversStart:
		more = "If it only needs longer, set " + x.setting("timeout", int64(longer/x.Host.Dialect.TimeoutUnit)) + "."
	}
	if f := x.readSigns(p); f != nil {
		return f
	}
	program := strings.TrimSuffix(filepath.Base(p.server.Command), filepath.Ext(p.server.Command))
	f := fault("start", "it did not answer within %s.", waited).because(p.output())
	switch {
	case p.server.Command == "":
		return f.fix("Check the address, and any VPN, firewall or proxy on the way. %s", more)
	case slices.Contains([]string{"npx", "uvx", "bunx", "pnpx", "pipx"}, program):
		f.Cause += " " + program + " downloads the package at its first run, which can take longer than that."
		return f.fix("Run `%s` once in a terminal, so that the package is cached. %s", p.commandLine(), more)
	case len(p.start.Stray) > 0:
		return f.fix("It prints text on stdout, where only MCP messages belong. Have it log to stderr, and ask nothing at start. %s", more)
	}
	return f.fix("Check that it serves MCP on stdio, and waits for no input. %s", more)
}

// tooSlow finds a server that the host would start, and then not wait for. It is
// a fault only if the crowd of servers that started with it is not to blame.
func (x *exam) tooSlow(ctx context.Context, p *patient, crowd int) *Finding {
	took := p.start.StartTime
	if p.status != OK || x.grace == 0 || took <= x.grace || p.entry.Raw.Bool("required") {
		return nil
	}
	alone, surelyLate := took, x.grace*3/2 // the host's wait is only about as long as it says
	if took >= surelyLate && took < surelyLate*time.Duration(crowd) {
		x.Progress([]string{p.name + " by itself"})
		server := x.connect(p, p.server)
		if server.Refresh(ctx, "") == nil {
			alone = server.Status("").StartTime
		}
		server.Close()
	}
	level := fault
	if alone < surelyLate {
		level = warning
	}
	return level("start", "it took %s to start, and %s begins a turn without any server that takes over about %s.", took.Round(10*time.Millisecond), x.title(), x.grace).
		fix("Set required = true, or run `patchbay install %s --move`: Patchbay answers from its cache.", x.Host.Name)
}

func (p *patient) commandLine() string {
	return strings.Join(append([]string{p.server.Command}, p.server.Args...), " ")
}

// output returns the last of what the server printed.
func (p *patient) output() string { return tail(slices.Concat(p.start.Stray, p.start.Stderr)) }

// tail returns the last lines, less those of a stack trace.
func tail(lines []string) string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.HasPrefix(line, "    at ") })
	return strings.Join(lines[max(0, len(lines)-10):], "\n")
}
