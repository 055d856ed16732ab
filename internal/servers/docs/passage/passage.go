// Package passage reads documents, and splits them by heading into passages
// that are short enough to rank and to quote.
package passage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium"
	"github.com/tetratelabs/wazero"

	"github.com/patchbay/patchbay/internal/text"
)

// MaxBytes is the size of the largest document, and of the most text in one.
const MaxBytes = 64 << 20

// ErrTooLarge is the error for a document past [MaxBytes].
var ErrTooLarge = errors.New("it is larger than 64 MiB; split it")

// A Passage is a stretch of one section of a document.
type Passage struct {
	Heading string // the section's headings, outermost first, as in "Travel > Hotels"
	Place   string // where it starts, as in "line 12" or "page 3"
	Text    string
}

// A Reader reads documents. It is safe for concurrent use.
type Reader struct {
	// CacheDir keeps the compiled PDF engine from one run to the next.
	CacheDir string

	start    sync.Once
	compiled wazero.CompilationCache
	engines  pdfium.Pool
	err      error
}

// A format passes a document's lines to a splitter.
type format func(ctx context.Context, r *Reader, data []byte, s *splitter) error

func formatOf(name string) (read format, unit string) {
	switch ext := strings.ToLower(filepath.Ext(name)); ext {
	case ".md", ".markdown", ".mdx":
		return readMarkdown, "line"
	case ".txt", ".text", ".rst", ".adoc":
		return readPlain, "line"
	case ".html", ".htm", ".xhtml":
		return readHTML, "line"
	case ".pdf":
		return readPDF, "page"
	case ".docx":
		return readDOCX, "paragraph"
	case ".doc", ".odt", ".rtf", ".pages", ".wps", ".epub", ".ppt", ".pptx", ".xls", ".xlsx":
		return func(context.Context, *Reader, []byte, *splitter) error {
			return fmt.Errorf("%s files cannot be read; save it as PDF or DOCX", ext)
		}, ""
	}
	return nil, ""
}

// IsDocument reports whether a file of this name is a document, in a format
// that can be read or not. Word's lock files and macOS's attribute files are not.
func IsDocument(name string) bool {
	read, _ := formatOf(name)
	base := filepath.Base(name)
	return read != nil && !strings.HasPrefix(base, "~$") && !strings.HasPrefix(base, "._")
}

// Split returns the passages of a file for which [IsDocument] holds. It returns
// both passages and an error for one that can be read only in part.
func (r *Reader) Split(ctx context.Context, name string, data []byte) (passages []Passage, err error) {
	defer func() {
		if cause := recover(); cause != nil { // One file must not end the process.
			err = fmt.Errorf("reading it crashed (%v); save it in another format", cause)
		}
	}()
	read, unit := formatOf(name)
	s := splitter{unit: unit}
	err = read(ctx, r, data, &s)
	s.endSection(0)
	return s.passages, err
}

// Close frees the PDF engine, if a document needed it.
func (r *Reader) Close() error {
	if r.compiled == nil {
		return nil
	}
	var err error
	if r.engines != nil {
		err = r.engines.Close()
	}
	return errors.Join(err, r.compiled.Close(context.Background()))
}

// decode returns a text file as UTF-8 with LF line ends.
func decode(data []byte) (string, error) {
	data, err := text.Decode(data)
	if err != nil || !utf8.Valid(data) {
		return "", errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	if before, _, found := bytes.Cut(data, []byte{0}); found {
		return "", fmt.Errorf("it has a NUL byte on line %d, as binary files do; save it as UTF-8 text with none", bytes.Count(before, []byte("\n"))+1)
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), nil
}
