package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/confine"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	defaultMatches = 200
	maxLineBytes   = 16 << 20
	excerptBytes   = 400      // of one line in a result
	overlapBytes   = 4 * 1000 // the longest pattern, so that none hides between two chunks
)

type searchArgs struct {
	Pattern    string `json:"pattern" min:"1" max:"1000" jsonschema:"literal text, unless regex is set"`
	Path       string `json:"path,omitempty" jsonschema:"folder or file to search"`
	Regex      bool   `json:"regex,omitempty" jsonschema:"read pattern as an RE2 regular expression"`
	IgnoreCase bool   `json:"ignore_case,omitempty" jsonschema:"match upper and lower case alike"`
	Glob       string `json:"glob,omitempty" jsonschema:"only these files, as in *.go"`
	Context    int    `json:"context,omitempty" min:"0" max:"20" jsonschema:"lines to show around each match"`
	Ignored    bool   `json:"ignored,omitempty" jsonschema:"include what Git ignores"`
	Limit      int    `json:"limit,omitempty" min:"0" max:"10000" jsonschema:"most matches to return"`
	Encoding   string `json:"encoding,omitempty" jsonschema:"as for read"`
}

// A search is one call's work.
type search struct {
	*pattern
	beyondASCII bool // whether the pattern is
	context     int
	declared    charset
	found       results
	chunks      sync.Pool
}

func (f *server) search(ctx context.Context, in searchArgs) (string, error) {
	s := &search{context: in.Context, found: results{limit: cmp.Or(in.Limit, defaultMatches)}}
	s.beyondASCII = utf8.RuneCountInString(in.Pattern) < len(in.Pattern)
	s.chunks.New = func() any { return new([chunkBytes]byte) }
	var errPattern, errCharset error
	s.pattern, errPattern = newPattern(in.Pattern, in.Regex, in.IgnoreCase)
	s.declared, errCharset = charsetNamed(in.Encoding)
	wanted, errGlob := nameMatcher(cmp.Or(in.Glob, "*"))
	start, errPath := f.space.Resolve(in.Path)
	if err := cmp.Or(errPath, errPattern, errCharset, errGlob); err != nil {
		return "", err
	}
	file, info, err := start.Open()
	if err == nil {
		err = s.file(ctx, &source{Path: start, file: file, info: info}, "")
	} else if errors.Is(err, confine.ErrFolder) {
		err = s.found.walk(ctx, start, confine.WalkOptions{Ignored: in.Ignored}, func(e *confine.Entry) {
			if e.Type&^fs.ModeSymlink == 0 && (in.Glob == "" || wanted(e.Rel)) {
				s.entry(ctx, e)
			}
		})
	}
	none := "[No match." + ignoredHint(in.Ignored)
	if !in.Regex && regexp.QuoteMeta(in.Pattern) != in.Pattern {
		none += " The pattern was taken as literal text; set regex if it is a regular expression."
	}
	return s.found.render(none+"]", "Narrow the pattern, path or glob, or raise limit."), cmp.Or(err, ctx.Err())
}

func (s *search) entry(ctx context.Context, e *confine.Entry) {
	file, info, err := e.Open()
	if err == nil {
		err = s.file(ctx, &source{Path: e.Path, file: file, info: info}, e.Rel)
	} else if e.Type == fs.ModeSymlink {
		return // it leads to a folder, or to nothing that may be read
	}
	if err != nil && !errors.Is(err, errBinary) {
		s.found.skip(err)
	}
}

// file searches src and closes it. Its matches sort by key.
func (s *search) file(ctx context.Context, src *source, key string) error {
	defer src.file.Close()
	chunk := s.chunks.Get().(*[chunkBytes]byte)
	defer s.chunks.Put(chunk)
	if src.sniff(chunk[:], s.declared); src.binary() {
		return src.notText()
	}
	// Such a pattern has other bytes in another encoding, so "no match" could be wrong.
	if s.beyondASCII && src.encoding == nil {
		if err := src.check(text.HeadBytes(string(src.head), chunkBytes-1), 1); err != nil {
			s.found.skip(err)
		}
	}
	if src.encoding == nil && !s.hasClue(ctx, src, chunk[:]) {
		return nil
	}
	free := chunk[:]
	if src.keepIfWhole() {
		free = chunk[len(src.head):]
	}
	lines := bufio.NewScanner(src.text())
	lines.Buffer(free, maxLineBytes)
	s.found.add(s.matches(ctx, lines, key, shown(src.String()))...)
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("%s has a line of over %s, and was searched only up to it.", src, text.Size(maxLineBytes))
	} else if err != nil {
		return fmt.Errorf("%s: %w", src, err)
	}
	return nil
}

// hasClue is false only if the file, whose head is in chunk, holds no match.
func (s *search) hasClue(ctx context.Context, src *source, chunk []byte) bool {
	end := len(src.head)
	for read := int64(end); !s.mayMatch(chunk[:end]); {
		if read == src.info.Size() || ctx.Err() != nil {
			return false
		}
		kept := copy(chunk, chunk[max(end-overlapBytes, 0):end])
		n, err := src.file.Read(chunk[kept:])
		if err != nil {
			return !errors.Is(err, io.EOF) // the closer look reports the failure
		}
		end, read = kept+n, read+int64(n)
	}
	return true
}

// matches returns the file's first matches, each with the lines around it that no other shows.
func (s *search) matches(ctx context.Context, lines *bufio.Scanner, key, name string) []item {
	var items []item
	before := make([][]byte, s.context) // a ring, by line number
	shownTo := 0
	for n := 1; len(items) <= s.found.limit && ctx.Err() == nil && lines.Scan(); n++ {
		line := lines.Bytes()
		var at []int
		if s.mayMatch(line) {
			at = s.FindIndex(line)
		}
		switch {
		case at != nil:
			var b strings.Builder
			for m := max(n-s.context, shownTo+1); m < n; m++ {
				fmt.Fprintf(&b, "%s-%d-%s\n", name, m, excerpt(before[m%s.context], 0))
			}
			fmt.Fprintf(&b, "%s:%d:%s", name, n, excerpt(line, at[0]))
			items, shownTo = append(items, item{key, n, b.String()}), n
		case s.context == 0:
		case len(items) > 0 && n-items[len(items)-1].line <= s.context:
			items[len(items)-1].text += fmt.Sprintf("\n%s-%d-%s", name, n, excerpt(line, 0))
			shownTo = n
		default:
			before[n%s.context] = append(before[n%s.context][:0], line[:min(len(line), excerptBytes+1)]...)
		}
	}
	return items
}

// excerpt returns a line, or if it is long the part around the byte at.
func excerpt(line []byte, at int) string {
	start := max(min(at-excerptBytes/4, len(line)-excerptBytes), 0)
	for start > 0 && !utf8.RuneStart(line[start]) {
		start--
	}
	s := text.HeadBytes(string(line[start:min(len(line), start+excerptBytes+1)]), excerptBytes)
	if !utf8.ValidString(s) || bytes.IndexByte(line, 0) >= 0 {
		return "[not UTF-8 text; pass this file's `encoding`]"
	}
	if start+len(s) < len(line) {
		s += "…"
	}
	if start > 0 {
		s = "…" + s
	}
	return s
}
