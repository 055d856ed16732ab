package hosts

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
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

// projectOf returns the project whose config file is, or "". A user's own config
// often has the same name, so the folder must be the working one or a repository.
func (h *Host) projectOf(file string) string {
	file, _ = filepath.Abs(file)
	root, ok := strings.CutSuffix(file, string(filepath.Separator)+filepath.FromSlash(h.Project))
	if !ok || file == h.Config.Find() || config.TooBroad(root) {
		return ""
	}
	here, _ := os.Getwd()
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil && root != here {
		return ""
	}
	return root
}

// InstructionsFor returns the instruction file that goes with one of the host's
// configs, or "" if the host has none.
func (h *Host) InstructionsFor(file string) string {
	own := h.Instructions.Find()
	if own == "" || file == h.Config.Find() {
		return own
	}
	return filepath.Join(cmp.Or(h.projectOf(file), filepath.Dir(file)), filepath.Base(own))
}
