package confine

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/text"
)

const (
	gitFolder      = ".git"
	ignoreFile     = ".gitignore"
	maxIgnoreBytes = 1 << 20
)

// An ignores is the rules of one ignore file, and through outer those that it overrides.
type ignores struct {
	dir   string
	rules []ignoreRule
	outer *ignores
}

type ignoreRule struct {
	Glob
	negated, foldersOnly bool
}

func parseIgnores(content string) []ignoreRule {
	var rules []ignoreRule
	for line := range strings.Lines(content) {
		line = strings.TrimRight(line, "\r\n")
		pattern := strings.TrimRight(line, " ")
		if strings.HasSuffix(pattern, `\`) && pattern != line {
			pattern += " "
		}
		if strings.HasPrefix(pattern, "#") {
			continue
		}
		var r ignoreRule
		pattern, r.negated = strings.CutPrefix(pattern, "!")
		pattern, r.foldersOnly = strings.CutSuffix(pattern, "/")
		if strings.HasSuffix(pattern, "/**") {
			pattern += "/*" // for Git, what is inside the folder and not the folder itself
		}
		if strings.Contains(pattern, "/") {
			pattern = "/" + strings.TrimPrefix(pattern, "/")
		}
		var err error
		if r.Glob, err = NewGlob(escape(pattern, "{}")); err == nil && pattern != "" {
			rules = append(rules, r)
		}
	}
	return rules
}

// ignored reports whether Git would ignore the entry at path.
func (ig *ignores) ignored(path, name string, isDir bool) bool {
	for ; ig != nil; ig = ig.outer {
		for i := range slices.Backward(ig.rules) {
			r := &ig.rules[i]
			if (isDir || !r.foldersOnly) && r.admits(name) && r.matches(filepath.ToSlash(path[len(ig.dir):]), name) {
				return !r.negated
			}
		}
	}
	return false
}

// enter returns the rules that hold inside f, which is at dir and has the entries that has reports.
func (ig *ignores) enter(f folder, dir string, has func(name string) bool) *ignores {
	if has(gitFolder) {
		ig = nil // another repository, with rules of its own
		if info, err := descend(f, filepath.Join(gitFolder, "info"), false); err == nil {
			ig = ig.with(info, dir, "exclude")
			info.close()
		}
	}
	if has(ignoreFile) {
		ig = ig.with(f, dir, ignoreFile)
	}
	return ig
}

// with adds the rules in a file of f. As in Git, one that cannot be read has none.
func (ig *ignores) with(f folder, dir, name string) *ignores {
	file, _, err := regular(f.open(name))
	if err != nil {
		return ig
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxIgnoreBytes))
	data, _ = text.Decode(data)
	return &ignores{strings.TrimSuffix(dir, separator), parseIgnores(string(data)), ig}
}

// inherited returns the rules that p gets from the folders above it: those up to
// the top of its repository, or up to its root if it is in none.
func (p Path) inherited() *ignores {
	var above []string
	inRepository := false
	for dir := p.Abs; !inRepository && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		above, inRepository = append(above, dir), exists(join(dir, gitFolder))
	}
	var ig *ignores
	for _, dir := range slices.Backward(above) {
		if _, inRoot := within(p.top, dir); !inRoot && !inRepository {
			continue
		}
		if f, err := openFolder(dir); err == nil {
			ig = ig.enter(f, dir, func(name string) bool { return exists(join(dir, name)) })
			f.close()
		}
	}
	return ig
}
