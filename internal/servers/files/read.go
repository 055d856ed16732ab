package files

import (
	"cmp"
	"context"
	"math"

	"github.com/patchbay/patchbay/tool"
)

const (
	maxReadBytes  = 8 << 20 // of text in one result, when the caller wants no pages
	maxImageBytes = 5 << 20 // model APIs refuse more
	noteRoom      = 120     // what a page leaves for the note on how to read on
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
		image, err := src.image(kind)
		return tool.Reply(image), err
	}
	chars, size := tool.PageLimit(ctx)
	p, err := src.page(ctx, in, lessNote(chars), lessNote(size))
	switch {
	case err != nil:
		return nil, err
	case p.next != nil:
		return tool.Reply(tool.Text(p.text), tool.Text(p.note(in, src.info.Size()))), nil
	}
	return tool.Reply(tool.Text(p.text)), nil
}

func (src *source) image(mimeType string) (tool.Content, error) {
	data, err := src.bytes(maxImageBytes, "Scale the image down first.")
	return tool.Image(data, mimeType), err
}

// lessNote returns how much text fits in a result of the given limit.
func lessNote(limit int) int {
	return min(max(cmp.Or(limit, math.MaxInt)-noteRoom, limit/2, 4), maxReadBytes)
}
