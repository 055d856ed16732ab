package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/call"
)

// MaxName is the length of the longest public name. Hosts add a prefix of their own, and allow about 64.
const MaxName = 50

func fitting(r rune) rune {
	if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r
	}
	return '_'
}

func joined(prefix, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + "_" + name
}

// MayName reports whether name could be the public name of something behind prefix.
func MayName(prefix, name string) bool {
	start := strings.Map(fitting, joined(prefix, ""))
	return strings.HasPrefix(name, start[:min(len(start), MaxName-9)])
}

// Glob turns a glob on a server's own names into one on their public names. It
// misses those that end in a hash.
func Glob(prefix, pattern string) string {
	return strings.Map(func(r rune) rune {
		if r == '*' || r == '?' {
			return r
		}
		return fitting(r)
	}, joined(prefix, pattern))
}

// A claim is something that needs a public name.
type claim struct {
	server, prefix, name string
	own                  bool // it is the gateway's
}

// publicNames gives each claim a valid name of its own. A name that is valid as
// it stands comes first, then one that only loses punctuation. Any other, and
// the loser of a clash, ends in a hash of what it stands for, so that it is the
// same whatever else is listed.
func publicNames(claims []claim) []string {
	names, taken := make([]string, len(claims)), make(map[string]bool, len(claims))
	for pass, left := 0, len(claims); left > 0; pass++ {
		for i, c := range claims {
			if names[i] != "" {
				continue
			}
			wanted := joined(c.prefix, c.name)
			name := strings.Map(fitting, wanted)
			switch {
			case pass == 0 && name != wanted, pass == 1 && utf8.RuneCountInString(wanted) != len(wanted):
				continue
			case pass > 1:
				sum := sha256.Sum256([]byte(c.server + "\x00" + c.name + strings.Repeat("\x00", pass-2)))
				name = name[:min(len(name), MaxName-9)] + "_" + hex.EncodeToString(sum[:4])
			}
			if name != "" && len(name) <= MaxName && !taken[name] && (c.own || !call.IsOwnTool(name)) {
				names[i], taken[name] = name, true
				left--
			}
		}
	}
	return names
}
