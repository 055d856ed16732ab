package doctor

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A sign is a line by which a runtime or a server says why it failed.
type sign struct {
	pattern string
	// read gets the pattern's first group that matched, and may return nil.
	read func(x *exam, p *patient, subject string) *Finding
}

// signs are in order of precedence.
func signs() []sign {
	return []sign{
		{`Cannot find module '(node:\w+)'|ERR_UNKNOWN_BUILTIN_MODULE|SyntaxError: Unexpected token '?(?:\?|\.)|` +
			`ReferenceError: (?:fetch|\w+Stream|AbortController|File|structuredClone) is not defined`, tooOld("Node.js")},
		{`(?i)requires (?:a different )?Python|does not satisfy Python`, tooOld("Python")},
		{`UnsupportedClassVersionError`, tooOld("Java")},
		{`env: ['‘]?([\w.-]+)['’]?: No such file|(?:^|: )([\w.-]+): (?:command )?not found$|^'([\w.-]+)' is not recognized as`, (*exam).missingRuntime},
		{`npm (?:ERR!|error) (?:404 +'?(@?[^\s'@]+)@.* (?:is not in|could not be found)|notarget No matching version found for (\S+?)\.?$)|` +
			`Because (\S+) was not found in the|No matching distribution found for (\S+)`, noPackage},
		{`Cannot find (?:module|package) '([^']+)'|can't open file '([^']+)'`, (*exam).missingModule},
		{`No module named '?([\w.]+)`, missingPythonModule},
		{`EBADENGINE|Unsupported engine`, tooOld("Node.js")},
		{`Cannot connect to the Docker daemon|failed to connect to the docker API`, noDocker},
		{`npm (?:ERR!|error) (?:code (?:ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONN\w+)|network)|Failed to fetch: `, (*exam).noRegistry},
		{`(?i)(?:listening|running) (?:on|at) (https?://[^\s,)]+)`, (*exam).servesHTTP},
		{`\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b`, (*exam).lacksVariable},
	}
}

// readSigns explains a failure from what the child printed, or returns nil.
func (x *exam) readSigns(p *patient) *Finding {
	for _, s := range signs() {
		pattern := regexp.MustCompile(s.pattern)
		for _, line := range slices.Concat(p.start.Stderr, p.start.Stray) {
			for _, match := range pattern.FindAllStringSubmatch(line, -1) {
				if f := s.read(x, p, strings.Join(match[1:], "")); f != nil {
					return f.because(strings.TrimSpace(line))
				}
			}
		}
	}
	return nil
}

func tooOld(runtime string) func(*exam, *patient, string) *Finding {
	return func(x *exam, _ *patient, _ string) *Finding {
		return fault("runtime", "the %s that %s finds is too old for it.", runtime, x.title()).
			fix("Upgrade %s. If you have several, give the newest one's absolute path as the command.", runtime)
	}
}

func (x *exam) missingRuntime(p *patient, program string) *Finding {
	path, _ := p.getenv("PATH")
	if found := p.terminalOnly(program); found != "" {
		return fault("runtime", "it needs %s, which is on this terminal's PATH, but not on the one that %s gives it.", program, x.title()).
			fix("Add %s.", x.pathWith(found, path))
	}
	return x.notInstalled("runtime", program)
}

func noPackage(_ *exam, _ *patient, name string) *Finding {
	return fault("package", "the registry has no package %s.", name).fix("Check its name and version in args. A private package needs a login to its registry.")
}

func (x *exam) missingModule(p *patient, name string) *Finding {
	// Runtimes name a script by the absolute path that they made of it.
	for _, arg := range p.server.Args {
		if resolved, _ := filepath.Abs(p.locate(arg)); name == arg || name == resolved || filepath.Clean(name) == resolved {
			return x.missingFile("start", arg)
		}
	}
	return fault("package", "the module %s is missing.", name).fix("Run `npm install` in the server's folder, and build it if it has a build step.")
}

func missingPythonModule(_ *exam, p *patient, name string) *Finding {
	f := fault("package", "the Python module %s is missing.", name)
	if strings.HasPrefix(filepath.Base(p.server.Command), "python") {
		return f.fix("Install its package with `%s -m pip install`, or make the command the python of the environment that has it.", p.server.Command)
	}
	return f.fix("Install its package in the environment that the server runs in.")
}

func noDocker(*exam, *patient, string) *Finding {
	return fault("runtime", "Docker is not running.").fix("Start Docker.")
}

func (x *exam) noRegistry(p *patient, _ string) *Finding {
	f := fault("package", "its package could not be downloaded.")
	for _, name := range []string{"HTTPS_PROXY", "https_proxy"} {
		if p.withheld(name) {
			return f.fix("%s does not pass on this terminal's proxy. %s", x.title(), x.passOn(name))
		}
	}
	return f.fix("Check the network, or install the package and name its program as the command.")
}

func (x *exam) servesHTTP(_ *patient, address string) *Finding {
	return fault("transport", "it serves HTTP, and %s is waiting on stdio.", x.title()).
		fix("Give it its argument for stdio. Or run it yourself, and write %s with its MCP path.", x.setting("url", address))
}

func (x *exam) lacksVariable(p *patient, name string) *Finding {
	if p.withheld(name) {
		return fault("variables", "it wants %s, which is set only in this terminal: %s does not pass it on.", name, x.title()).fix("%s", x.passOn(name))
	}
	asks := regexp.MustCompile(`(?i)` + name + `\b.*(?:not set|required|missing|must be set)|(?:missing|set|KeyError).*\b` + name)
	if value, _ := p.getenv(name); value != "" || os.Getenv(name) != "" || !asks.MatchString(p.output()) {
		return nil
	}
	return fault("variables", "it wants the variable %s, which is not set.", name).fix("Add %s.", x.envSetting(name, "…"))
}
