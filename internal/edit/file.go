// Package edit changes people's config files and keeps every other byte of them:
// comments, order, line ends and encoding.
package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/patchbay/patchbay/internal/atomicfile"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/text"
)

// BackupSuffix ends the name of the copy that [File.Save] leaves beside a file, unless told otherwise.
const BackupSuffix = ".patchbay.bak"

// A File is a text file being edited in memory.
type File struct {
	Path string
	// Text is the content in UTF-8, without a byte order mark.
	Text string
	// Backup is where saving keeps the version before.
	Backup string

	stored   []byte // nil if the file does not exist
	original string
}

// Open reads a file. One that does not exist is empty until it is saved.
func Open(path string) (*File, error) {
	stored, err := config.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{Path: path, Backup: path + BackupSuffix}, nil
	}
	if err != nil {
		return nil, err
	}
	decoded, err := text.Decode(stored)
	return &File{Path: path, Text: string(decoded), Backup: path + BackupSuffix, stored: stored, original: string(decoded)}, err
}

// Exists reports whether the file was there when it was opened.
func (f *File) Exists() bool { return f.stored != nil }

// Changed reports whether saving would write anything.
func (f *File) Changed() bool { return f.Text != f.original }

// Original returns the text as it was read, or last saved.
func (f *File) Original() string { return f.original }

// Diff returns the change as a unified diff.
func (f *File) Diff() string { return udiff.Unified(f.Path, f.Path, f.original, f.Text) }

// Save replaces the file in one step, after copying it to a backup. It keeps
// the file's mode, and writes through a symbolic link. A new file is private.
func (f *File) Save() error {
	if !f.Changed() {
		return nil
	}
	data, err := encodingOf(f.stored).NewEncoder().Bytes([]byte(f.Text))
	if err != nil {
		return err
	}
	if now, _ := config.Read(f.Path); !bytes.Equal(now, f.stored) {
		return fmt.Errorf("%s was changed by another program meanwhile, so it was left alone. Try again", f.Path)
	}
	target, mode := followLinks(f.Path), fs.FileMode(0o600)
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
		if err := atomicfile.Write(f.Backup, f.stored, 0o600); err != nil {
			return fmt.Errorf("%s was left alone, because no backup could be made: %w", f.Path, err)
		}
	}
	if err := atomicfile.Write(target, data, mode); err != nil {
		return fmt.Errorf("%s could not be written: %w", f.Path, err)
	}
	f.stored, f.original = data, f.Text
	return nil
}

// Delete removes the file, or the one that it links to.
func (f *File) Delete() error { return os.Remove(followLinks(f.Path)) }

func encodingOf(stored []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(stored, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(stored, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(stored, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// followLinks is [filepath.EvalSymlinks] for a file that need not exist yet.
func followLinks(path string) string {
	for range 40 {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// localize gives s the line ends that the file uses.
func (f *File) localize(s string) string {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	if line, _, _ := strings.Cut(f.Text, "\n"); strings.HasSuffix(line, "\r") {
		return strings.ReplaceAll(s, "\n", "\r\n")
	}
	return s
}

// splice replaces the bytes from start to end with s.
func (f *File) splice(start, end int, s string) {
	f.Text = f.Text[:start] + f.localize(s) + f.Text[end:]
}

// Append adds a paragraph, which must end in a line feed, after a blank line.
// A file that lacks a final line end still lacks one afterwards.
func (f *File) Append(paragraph string) {
	switch {
	case f.Text == "":
	case strings.HasSuffix(f.Text, "\n"):
		paragraph = "\n" + paragraph
	default:
		paragraph = "\n\n" + strings.TrimSuffix(paragraph, "\n")
	}
	f.splice(len(f.Text), len(f.Text), paragraph)
}

// Cut takes out a paragraph that [File.Append] added, if it is still there.
func (f *File) Cut(paragraph string) {
	lines := f.localize(strings.TrimSuffix(paragraph, "\n"))
	for from := len(f.Text); ; {
		start := strings.LastIndex(f.Text[:from], lines)
		if start < 0 {
			return
		}
		// With lines of the user's straight after it, it is no longer the same paragraph.
		end := lineEnd(f.Text, start+len(lines))
		if start == lineStart(f.Text, start) && strings.TrimSpace(f.Text[start+len(lines):lineEnd(f.Text, end)]) == "" {
			f.cutLines(start, end, true)
			return
		}
		from = start
	}
}

// cutLines removes whole lines, and with a paragraph the blank line that set it apart.
func (f *File) cutLines(start, end int, paragraph bool) {
	blank := func(from, to int) bool { return strings.TrimSpace(f.Text[from:to]) == "" }
	if paragraph && blank(end, lineEnd(f.Text, end)) {
		if start == 0 {
			end = lineEnd(f.Text, end)
		} else if above := lineStart(f.Text, start-1); blank(above, start) {
			start = above
		}
	}
	if !strings.HasSuffix(f.Text[:end], "\n") {
		start = len(strings.TrimSuffix(strings.TrimSuffix(f.Text[:start], "\n"), "\r"))
	}
	f.splice(start, end, "")
}

func lineStart(s string, offset int) int { return strings.LastIndexByte(s[:offset], '\n') + 1 }

// lineEnd returns the offset after the line end that follows offset.
func lineEnd(s string, offset int) int {
	if n := strings.IndexByte(s[offset:], '\n'); n >= 0 {
		return offset + n + 1
	}
	return len(s)
}
