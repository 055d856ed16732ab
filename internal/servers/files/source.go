package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/confine"
	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	sniffBytes = 512
	chunkBytes = 64 << 10

	encodingHint = "If it is text, pass its `encoding`, such as windows-1252, gbk, shift_jis or utf-16le."
)

var errBinary = errors.New("is a binary file")

// A source is an open file and its charset.
type source struct {
	confine.Path
	charset
	file *os.File
	info fs.FileInfo
	head []byte // the file's first bytes
	// content is the file or, if it is small, its bytes.
	content io.ReaderAt
}

// open opens a file, which the caller closes. The encoding may be empty.
func (f *server) open(path, encoding string) (*source, error) {
	declared, err := charsetNamed(encoding)
	if err != nil {
		return nil, err
	}
	src := new(source)
	if src.Path, src.file, src.info, err = f.space.Open(path); err != nil {
		return nil, err
	}
	src.sniff(make([]byte, src.bufferSize()), declared)
	src.keepIfWhole()
	src.head = src.head[:min(len(src.head), sniffBytes)]
	return src, nil
}

// bufferSize has room for a small file and its end.
func (src *source) bufferSize() int { return int(min(src.info.Size()+sniffBytes, chunkBytes)) }

// sniff reads the file's head into buf, and settles the charset.
func (src *source) sniff(buf []byte, declared charset) {
	n, _ := src.file.Read(buf) // a failure comes again when the content is read
	src.head, src.charset, src.content = buf[:n], charsetOf(buf[:n], declared), src.file
}

// keepIfWhole spares reading the file again if its head is all of it, and reports whether it is.
func (src *source) keepIfWhole() bool {
	whole := len(src.head) > 0 && int64(len(src.head)) == src.info.Size()
	if whole {
		src.content = bytes.NewReader(src.head)
	}
	return whole
}

// binary reports whether the file's head shows that it is not text.
func (src *source) binary() bool {
	return src.encoding == nil && bytes.IndexByte(src.head, 0) >= 0
}

// imageType returns the MIME type of an image that models can see, or "".
func (src *source) imageType() string {
	if !src.binary() {
		return ""
	}
	kind := http.DetectContentType(src.head)
	if !dialect.TakesImage(kind) {
		return ""
	}
	return kind
}

// bytes returns the whole file, or an error that ends in advice if it is over limit.
func (src *source) bytes(limit int64, advice string) ([]byte, error) {
	size := src.info.Size()
	if size > limit {
		return nil, fmt.Errorf("%s has %d bytes, over the limit of %s. %s", src, size, text.Size(limit), advice)
	}
	data := make([]byte, size)
	if _, err := src.content.ReadAt(data, 0); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s changed while it was read. Try again.", src)
	} else if err != nil {
		return nil, err
	}
	return data, nil
}

// text returns the decoded text from its start.
func (src *source) text() io.Reader {
	start := int64(len(src.bom))
	return src.reader(io.NewSectionReader(src.content, start, math.MaxInt64-start))
}

// lines is [source.text] with a buffer.
func (src *source) lines() *bufio.Reader { return bufio.NewReaderSize(src.text(), src.bufferSize()) }

func (src *source) notText() error {
	return fmt.Errorf("%s %w, not %s text. %s", src, errBinary, src.name, encodingHint)
}

// check refuses decoded text that is binary or garbled. It starts on the given line.
func (src *source) check(s string, line int) error {
	if strings.IndexByte(s, 0) >= 0 {
		return src.notText()
	}
	// A decoder writes U+FFFD for bytes that it does not know.
	if src.encoding == nil && utf8.ValidString(s) || src.encoding != nil && !strings.ContainsRune(s, utf8.RuneError) {
		return nil
	}
	line += strings.Count(s[:strings.IndexRune(s, utf8.RuneError)], "\n")
	return fmt.Errorf("%s is not valid %s at line %d. %s", src, src.name, line, encodingHint)
}
