package files

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"slices"

	"github.com/patchbay/patchbay/internal/confine"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

const (
	maxReadBytes  = 8 << 20 // of text in one result, when the caller wants no pages
	maxImageBytes = 5 << 20 // model APIs refuse more
	noteRoom      = 120     // what a page leaves for the note on how to read on
	sniffBytes    = 512
)

type readArgs struct {
	Path     string `json:"path" jsonschema:"absolute, or relative to the first allowed folder"`
	Offset   int    `json:"offset,omitempty" jsonschema:"first line, from 1; -N for the last N lines"`
	Limit    int    `json:"limit,omitempty" min:"0" jsonschema:"number of lines"`
	Column   int    `json:"column,omitempty" min:"0" jsonschema:"first character of that line, from 1"`
	Encoding string `json:"encoding,omitempty" jsonschema:"if not UTF-8 or UTF-16: gbk, shift_jis, windows-1252…"`
}

func (f *server) read(ctx context.Context, in readArgs) (*tool.Result, error) {
	src, err := f.open(in.Path, in.Encoding)
	if err != nil {
		return nil, err
	}
	defer src.file.Close()
	if kind := src.imageType(); kind != "" {
		data, err := src.bytes(maxImageBytes, "Scale the image down first.")
		return tool.Reply(tool.Image(data, kind)), err
	}
	chars, size := tool.PageLimit(ctx)
	p, err := src.page(ctx, in, lessNote(chars), lessNote(size))
	switch {
	case err != nil:
		return nil, err
	case p.next != nil:
		return tool.Reply(tool.Text(p.text), tool.Text(p.note(in, src.size))), nil
	}
	return tool.Reply(tool.Text(p.text)), nil
}

// lessNote returns how much text fits in a result of the given limit.
func lessNote(limit int) int {
	return min(max(cmp.Or(limit, math.MaxInt)-noteRoom, limit/2, 4), maxReadBytes)
}

// A source is an open file and its charset.
type source struct {
	confine.Path
	charset
	file *os.File
	size int64
	head []byte
}

func (f *server) open(path, encoding string) (*source, error) {
	p, err := f.space.Resolve(path)
	if err != nil {
		return nil, err
	}
	file, info, err := p.Open()
	if errors.Is(err, confine.ErrFolder) {
		return nil, fmt.Errorf("%s is a folder. Use list to see what it holds.", p)
	} else if err != nil {
		return nil, err
	}
	src := &source{Path: p, file: file, size: info.Size(), head: make([]byte, sniffBytes)}
	n, _ := file.Read(src.head) // a failure comes again when the content is read
	src.head = src.head[:n]
	if src.charset, err = charsetOf(src.head, encoding); err != nil {
		_ = file.Close()
		return nil, err
	}
	return src, nil
}

// imageType returns the MIME type of an image that models can see, or "".
func (src *source) imageType() string {
	kind := http.DetectContentType(src.head)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) || !slices.Contains(src.head, 0) {
		return ""
	}
	return kind
}

// bytes returns the whole file, or an error that ends in advice if it is over limit.
func (src *source) bytes(limit int64, advice string) ([]byte, error) {
	if src.size > limit {
		return nil, fmt.Errorf("%s is %s, over the limit of %s. %s", src, text.Size(src.size), text.Size(limit), advice)
	}
	data := make([]byte, src.size)
	_, err := src.file.ReadAt(data, 0)
	return data, err
}

// text returns the decoded text from its start.
func (src *source) text() *bufio.Reader {
	start := int64(len(src.bom))
	return bufio.NewReaderSize(src.reader(io.NewSectionReader(src.file, start, math.MaxInt64-start)), int(min(src.size+1, 64<<10)))
}
