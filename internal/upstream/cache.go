package upstream

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/atomicfile"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// A cacheEntry is a listing, and the stamp of the files that it came from.
type cacheEntry struct {
	Stamp   string   `json:"stamp"`
	Listing *Listing `json:"listing"`
}

// Identity returns a digest of the keys that decide how a server is started.
// While it stays the same, a running server need not be restarted.
func Identity(cfg *config.Server) string {
	launch := *cfg
	launch.Enabled, launch.Prefix, launch.PageChars = nil, nil, nil
	launch.EnabledTools, launch.DisabledTools, launch.ReadTools = nil, nil, nil
	launch.Description, launch.Pin, launch.ToolSeconds = "", "", 0
	return digest(fmt.Appendln(rawjson.Of(&launch), cfg.Name, cfg.Err))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// stamp returns a digest of when a server's command was modified, and those of
// the files in its arguments that count.
func stamp(cfg *config.Server, counts func(file string) bool) string {
	command := cfg.Command
	if command != "" && filepath.Base(command) == command {
		command, _ = exec.LookPath(command)
	}
	var stamps []byte
	for i, file := range append([]string{command, cfg.Spec}, cfg.Args...) {
		if _, value, isFlag := strings.Cut(file, "="); isFlag && file[0] == '-' {
			file = value
		}
		if file == "" || i > 1 && !counts(file) {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(cfg.Cwd, file)
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			stamps = fmt.Appendln(stamps, file, info.ModTime().UnixNano(), info.Size())
		}
	}
	return digest(stamps)
}

func anyFile(string) bool { return true }

// isProgram tells code from the data files that a server may change by itself.
func isProgram(file string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".php", ".sh", ".go", ".jar", ".dll"}, filepath.Ext(file))
}

func (s *Server) cacheFile() string {
	return filepath.Join(s.opts.CacheDir, Identity(s.cfg)+".json")
}

// readCache takes a damaged file for none: the server is listed again.
func (s *Server) readCache() *Listing {
	if s.opts.CacheDir == "" || s.cfg.Err != nil {
		return nil
	}
	var entry cacheEntry
	data, err := os.ReadFile(s.cacheFile())
	if err != nil || rawjson.Decode(data, &entry) != nil || entry.Listing == nil {
		return nil
	}
	entry.Listing.Stale = entry.Stamp != stamp(s.cfg, anyFile)
	return entry.Listing
}

func (s *Server) writeCache(listing *Listing) error {
	if s.opts.CacheDir == "" || listing.Stale {
		return nil
	}
	return atomicfile.Write(s.cacheFile(), rawjson.Of(cacheEntry{stamp(s.cfg, anyFile), listing}), 0o600)
}
