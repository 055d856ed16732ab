package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Home says where Patchbay keeps its files.
type Home struct {
	Config string // the default config file
	State  string // the folder of the store, secrets and tokens
	Cache  string // the folder of what can be made again
}

// FindHome returns PATCHBAY_HOME's layout, or the operating system's. It creates nothing.
func FindHome() (Home, error) {
	if dir := os.Getenv("PATCHBAY_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return HomeAt(dir), err
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return Home{}, fmt.Errorf("there is nowhere to keep settings: %w. Set PATCHBAY_HOME to a folder", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Home{}, fmt.Errorf("there is nowhere to keep caches: %w. Set PATCHBAY_HOME to a folder", err)
	}
	home := Home{Config: filepath.Join(config, "patchbay", "config.toml"), Cache: filepath.Join(cache, "patchbay")}
	switch runtime.GOOS {
	case "darwin":
		home.State = filepath.Dir(home.Config)
	case "windows":
		home.State, home.Cache = home.Cache, filepath.Join(home.Cache, "cache")
	default:
		base := cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(os.Getenv("HOME"), ".local", "state"))
		home.State = filepath.Join(base, "patchbay")
	}
	return home, nil
}

// HomeAt returns the layout that keeps everything in one folder.
func HomeAt(dir string) Home {
	return Home{Config: filepath.Join(dir, "config.toml"), State: dir, Cache: filepath.Join(dir, "cache")}
}

// ExpandHome replaces a leading ~ with the user's home folder, if that is known.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		return home + path[1:]
	}
	return path
}
