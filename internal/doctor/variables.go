package doctor

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/secret"
)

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
		for _, name := range s.Variables() {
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
