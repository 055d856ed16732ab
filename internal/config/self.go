package config

import (
	"os"
	"slices"
	"strings"
)

// IsPatchbay reports whether the server is a Patchbay gateway.
func (s *Server) IsPatchbay() bool {
	name := strings.ToLower(s.Command[strings.LastIndexAny(s.Command, `/\`)+1:])
	self, _ := os.Executable()
	return slices.Contains(s.Args, "serve") && (strings.TrimSuffix(name, ".exe") == "patchbay" || sameFile(s.Command, self))
}

// PatchbayConfig returns the config that a Patchbay gateway is told to read, or "".
func (s *Server) PatchbayConfig() string {
	for i, arg := range s.Args {
		if file, ok := strings.CutPrefix(arg, "--config="); ok {
			return file
		}
		if arg == "--config" && i+1 < len(s.Args) {
			return s.Args[i+1]
		}
	}
	if home := s.Env["PATCHBAY_HOME"]; home != "" && s.Env["PATCHBAY_CONFIG"] == "" {
		return HomeAt(string(home)).Config
	}
	return string(s.Env["PATCHBAY_CONFIG"])
}

// leadsBack reports whether starting s would have Patchbay start itself.
func (c *Config) leadsBack(s *Server) bool {
	if s.Command == "" || !s.IsPatchbay() {
		return false
	}
	file := s.PatchbayConfig()
	if c.Foreign && (file == "" || slices.Contains(s.Args, "--host")) {
		return true
	}
	if home, err := FindHome(); file == "" && err == nil {
		file = home.Config
	}
	return sameFile(file, c.File)
}
