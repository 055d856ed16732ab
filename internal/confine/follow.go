package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const maxDanglingLinks = 40

// follow returns where a clean absolute path leads, even if nothing is there yet.
// What cannot be followed, such as a loop, stays in the result and fails to open.
func follow(path string) string {
	if linkless(path) {
		return path
	}
	budget := maxDanglingLinks
	return followWithin(path, &budget)
}

// followFolder is [follow] for all but the last name in path.
func followFolder(path string) string {
	return stored(follow(filepath.Dir(path)), filepath.Base(path))
}

func followWithin(path string, budget *int) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	dir = followWithin(dir, budget)
	path = stored(dir, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || *budget == 0 {
		return path
	}
	*budget--
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return followWithin(filepath.Clean(target), budget)
}

// stored joins dir and name, with name in the Unicode normal form that it has on disk.
func stored(dir, name string) string {
	path := filepath.Join(dir, name)
	if isASCII(name) || exists(path) {
		return path
	}
	entries, _ := os.ReadDir(dir)
	want := norm.NFC.String(name)
	if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return norm.NFC.String(e.Name()) == want }); i >= 0 {
		return filepath.Join(dir, entries[i].Name())
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// fold gives one spelling to all that some file system takes for the same path.
func fold(path string) string {
	if !isASCII(path) {
		path = strings.ReplaceAll(strings.ToLower(strings.ToUpper(norm.NFKC.String(path))), "ß", "ss")
	}
	return strings.ToLower(filepath.ToSlash(path))
}

// foldName is [fold] for one name, whose trailing dots and spaces Windows drops.
func foldName(name string) string {
	for i := range len(name) {
		if c := name[i]; c >= utf8.RuneSelf || 'A' <= c && c <= 'Z' {
			name = fold(name)
			break
		}
	}
	for name != "" && (name[len(name)-1] == '.' || name[len(name)-1] == ' ') {
		name = name[:len(name)-1]
	}
	return name
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
