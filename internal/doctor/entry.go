package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/secret"
)

func configFault(err error) *Finding {
	flaw, ok := errors.AsType[*config.Error](err)
	if !ok {
		return explained("config", err)
	}
	if flaw.Corrected != "" {
		return fault("config", "%s", sentence(flaw.Cause)).because(flaw.Place()).fix("Write the line as: %s", flaw.Corrected)
	}
	return explained("config", errors.New(flaw.Cause)).because(flaw.Place())
}

// explained makes a fault of an error that says what happened, and then what to do.
func explained(step string, err error) *Finding {
	cause, advice, _ := strings.Cut(err.Error(), ". ")
	return fault(step, "%s", sentence(cause)).fix("%s", sentence(cmp.Or(advice, "Correct that in the config")))
}

func sentence(s string) string {
	if strings.HasSuffix(s, ".") || strings.HasSuffix(s, "?") {
		return s
	}
	return s + "."
}

// setting writes a key and its value as the config's format has them.
func (x *exam) setting(key string, value any) string {
	encoded := strings.ReplaceAll(string(rawjson.Of(value)), `","`, `", "`)
	if x.Host == nil || x.Host.TOML() {
		return key + " = " + encoded
	}
	return strconv.Quote(key) + ": " + encoded
}

// envSetting says how to give a child a variable.
func (x *exam) envSetting(name, value string) string {
	key := "env"
	if x.Host != nil {
		key = x.Host.EnvKey()
	}
	return x.setting(name, value) + " to its " + key
}

// passOn says how to have the host hand one of its own variables to a child.
func (x *exam) passOn(name string) string {
	switch {
	case x.Host == nil || x.Host.TOML():
		return "Add " + x.setting("env_vars", []string{name}) + " to its table."
	case x.Host.Shape.Reference != "":
		return "Add " + x.envSetting(name, fmt.Sprintf(x.Host.Shape.Reference, name)) + "."
	}
	return "Add " + x.envSetting(name, "…") + " with the value itself, or move the server behind Patchbay, which keeps secrets."
}

// unusable explains why a table's variables could not be expanded, or why it describes no server.
func (x *exam) unusable(p *patient, err error) *Finding {
	if unset, ok := errors.AsType[*config.UnsetError](err); ok {
		f := fault("variables", "the variable %s is not set.", unset.Name)
		if x.Host == nil {
			return f.fix("Set it where Patchbay is started, or run `patchbay secret set %s` and write ${secret:%[1]s}.", unset.Name)
		}
		return f.fix("Set %s where %s is started.", unset.Name, x.title())
	}
	switch {
	case errors.Is(err, errHostHolds):
		return warning("variables", "it was not started, because it needs a value that %s asks for and keeps.", x.title()).
			fix("Start it in %s, and read its output there.", x.title())
	case errors.Is(err, secret.ErrNotFound):
		return explained("variables", err)
	case p.entry != nil && p.server.Command+p.server.URL == "":
		return fault("config", "it has no command or url.").fix("Add one of them.")
	}
	return explained("config", err)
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

// variableFindings finds the variables that will not reach a server as its entry intends.
func (x *exam) variableFindings(p *patient) (findings []*Finding) {
	h, s := x.Host, p.written
	literal := regexp.MustCompile(`\$\$\{(?:env:)?(\w+)[^}]*\}|^\$([A-Z_][A-Z0-9_]*)$`)
	values := slices.Concat(slices.Sorted(maps.Values(s.Env)), slices.Sorted(maps.Values(s.Headers)), []config.Scalar{config.Scalar(s.URL)})
	for _, arg := range s.Args {
		// A shell, or a server such as mcp-remote, expands its own arguments.
		if match := literal.FindStringSubmatch(arg); match != nil && !slices.Contains(s.Args, "-c") && s.Env[match[1]] == "" {
			values = append(values, config.Scalar(arg))
		}
	}
	for _, value := range values {
		if match := literal.FindStringSubmatch(string(value)); match != nil {
			findings = append(findings, fault("variables", "%s does not expand %s, so the server gets that very text.", h.Title, strings.Replace(match[0], "$$", "$", 1)).
				fix("%s", x.referTo(p, match[1]+match[2])))
		}
	}
	for _, name := range slices.Concat(s.EnvVars, slices.Sorted(maps.Values(s.EnvHeaders))) {
		if _, set := os.LookupEnv(name); !set && !s.IsPatchbay() {
			findings = append(findings, x.unusable(p, &config.UnsetError{Name: name}))
		}
	}
	if h.Launch.Desktop != hosts.Never {
		for _, name := range (&config.Config{Servers: map[string]*config.Server{p.name: s}}).Variables() {
			if !(hosts.Launch{Bare: true}).Passes(name) {
				findings = append(findings, warning("variables", "%s is set in this terminal, but %s may not have it when it is opened from the desktop.", name, h.Title).
					fix("Start %s from a terminal, or set the variable for your whole login session.", h.Title))
			}
		}
	}
	return findings
}

// referTo says how this host's config names a variable.
func (x *exam) referTo(p *patient, name string) string {
	switch forms := x.Host.Dialect.Variables; {
	case forms&config.Braced != 0 || x.Host.Dialect.Lenient:
		return "Write it as ${" + name + "}."
	case forms&config.Editor != 0:
		return "Write it as ${env:" + name + "}."
	case forms&config.Curly != 0:
		return "Write it as {env:" + name + "}."
	case x.Host.TOML() && p.server.URL != "":
		return "Use " + x.setting("bearer_token_env_var", name) + " or env_http_headers in its place."
	case x.Host.TOML():
		return "Take it out. " + x.passOn(name)
	}
	return "Write the value itself, or move the server behind Patchbay, which keeps secrets."
}

// checkHostVersion finds a host that is older than its remote servers' transport.
func (x *exam) checkHostVersion(ctx context.Context) {
	launch := x.Host.Launch
	i := slices.IndexFunc(x.patients, func(p *patient) bool { return p.listing != nil && p.listing.Transport == "http" })
	if i < 0 || launch.HTTPSince == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, launch.Program, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // a host that is not on PATH has no version to judge
	if have := version(string(out)); have != nil && slices.Compare(have, version(launch.HTTPSince)) < 0 {
		x.patients[i].find(fault("host", "%s is too old for a server on Streamable HTTP, which it has had since %s.", x.title(), launch.HTTPSince).
			because(strings.TrimSpace(string(out))).fix("Upgrade %s.", x.title()))
	}
}

// version returns the numbers of the first version in s, or nil.
func version(s string) (numbers []int) {
	for part := range strings.FieldsFuncSeq(regexp.MustCompile(`\d+(\.\d+)+`).FindString(s), func(r rune) bool { return r == '.' }) {
		n, _ := strconv.Atoi(part)
		numbers = append(numbers, n)
	}
	return numbers
}
