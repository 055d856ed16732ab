package doctor

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/proc"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/upstream"
)

// bytesPerToken is about right for JSON with English in it.
const bytesPerToken = 4

// A patient is one server, and what has been learnt about it. Only one goroutine has it at a time.
type patient struct {
	name string
	// entry is nil in Patchbay's own config.
	entry *hosts.Entry
	// written is the table as the config has it, and server that with its variables expanded.
	written, server *config.Server
	// allowed is how long its host lets it take to start.
	allowed time.Duration
	// env and dir are what a child is started with.
	env []string
	dir string

	status   string
	start    upstream.Status
	listing  *upstream.Listing
	tools    []rawjson.Object // those that the host offers
	memory   int64
	findings []*Finding
}

// find records the findings that are not nil.
func (p *patient) find(findings ...*Finding) {
	for _, f := range findings {
		if f != nil {
			f.Server, p.findings = p.name, append(p.findings, f)
		}
	}
}

// fail records why the server does not start.
func (p *patient) fail(f *Finding) {
	if p.find(f); f.Level == Fault {
		p.status = Failed
	} else {
		p.status = Unchecked
	}
}

// getenv returns a variable as the child has it.
func (p *patient) getenv(name string) (string, bool) {
	for _, variable := range slices.Backward(p.env) {
		if key, value, _ := strings.Cut(variable, "="); key == name || name == "PATH" && key == "Path" {
			return value, true
		}
	}
	return "", false
}

// withheld reports whether this terminal has a variable that the child does not get.
func (p *patient) withheld(name string) bool {
	_, passed := p.getenv(name)
	return !passed && os.Getenv(name) != ""
}

// terminalOnly returns where this terminal finds a program that the child's PATH lacks, or "".
func (p *patient) terminalOnly(program string) string {
	path, _ := p.getenv("PATH")
	if _, err := proc.LookPath(program, path); err == nil {
		return ""
	}
	found, _ := exec.LookPath(program)
	return found
}

func (p *patient) cost() Cost {
	c := Cost{Server: p.name, Status: p.status, StartMillis: p.start.StartTime.Milliseconds(), Memory: p.memory, Tools: len(p.tools)}
	if p.listing != nil {
		c.Revision = p.listing.Revision
	}
	for _, tool := range p.tools {
		c.Tokens += Tokens(tool)
	}
	return c
}

// Tokens estimates what a tool's definition adds to every request to a model.
func Tokens(tool rawjson.Object) int {
	return (len(tool.Get("name")) + len(tool.Get("description")) + len(rawjson.Canonical(tool.Object("inputSchema").Value()))) / bytesPerToken
}
