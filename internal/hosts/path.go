package hosts

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Path lists where a file may be, on any operating system. Each place starts
// with ~, a variable, or $SETTINGS for the system's folder of user settings.
type Path []string

// Find returns the first place whose variable is set and whose pattern, if it
// has one, matches. The file need not exist. It returns "" if no place applies.
func (p Path) Find() string {
	for _, place := range p {
		start, rest, _ := strings.Cut(place, "/")
		var dir string
		switch start {
		case "~":
			dir, _ = os.UserHomeDir()
		case "$SETTINGS":
			dir, _ = os.UserConfigDir()
		default:
			dir = os.Getenv(start[1:])
		}
		if dir == "" {
			continue
		}
		if strings.ContainsAny(rest, "*[") {
			matches, _ := fs.Glob(os.DirFS(dir), rest)
			if matches == nil {
				continue
			}
			rest = matches[0]
		}
		file, _ := filepath.Abs(filepath.Join(dir, rest))
		return file
	}
	return ""
}

// Installed returns the hosts that have a config for this user.
func Installed() []*Host {
	var found []*Host
	for _, h := range All() {
		if _, err := os.Stat(h.Config.Find()); err == nil {
			found = append(found, h)
		}
	}
	return found
}
