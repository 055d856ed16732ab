package hosts

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Launch is how a host starts its servers.
type Launch struct {
	// Bare says that a server gets only the few variables that any program needs.
	Bare bool
	// Withholds are words that keep a variable from a server if its name has one.
	Withholds []string
	// Desktop says whether the host runs without what a shell's profile sets.
	Desktop Frequency

	// Timeout is how long a server may take to start, or 0 if that is unknown.
	Timeout time.Duration
	// TimeoutCoversStart says that an entry's "timeout" replaces Timeout.
	TimeoutCoversStart bool
	// Grace is how long a turn waits for a server that is not marked as required.
	Grace time.Duration
	// Revision is the newest that the host speaks, if that is known to be an older one.
	Revision string

	// NoURL and NoSSE say that the host's file takes no remote server, or none on HTTP+SSE.
	NoURL, NoSSE bool
	// NeedsType says that an entry with a URL must name its transport.
	NeedsType bool
	// Program is the host's command, and HTTPSince its first version with Streamable HTTP.
	Program, HTTPSince string
}

// A Frequency is how often something holds.
type Frequency int

// The frequencies.
const (
	Never Frequency = iota
	Sometimes
	Always
)

// basics are the variables that a bare launch keeps, in upper case.
var basics = []string{
	"HOME", "PATH", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ", "SSL_CERT_FILE",
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE",
	"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

// Passes reports whether a server inherits the named variable without asking for it.
func (l Launch) Passes(name string) bool {
	name = strings.ToUpper(name)
	if l.Bare {
		return slices.Contains(basics, name)
	}
	return !slices.ContainsFunc(l.Withholds, func(word string) bool { return strings.Contains(name, word) })
}

// Environ returns what a server inherits from the host, given that it asks for the named variables.
func (l Launch) Environ(names ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !l.Passes(name) && !slices.Contains(names, name)
	})
	if l.Desktop == Always {
		env = append(env, "PATH="+SystemPath())
	}
	return env
}

// SystemPath returns the PATH of a program that was not started from a terminal.
func SystemPath() string {
	switch runtime.GOOS {
	case "windows":
		return os.Getenv("PATH")
	case "darwin":
		return "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
	}
	return "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
}
