package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/text"
)

// A position is a place in a text. Both numbers count from 1.
type position struct{ line, column int }

// A page is part of a file.
type page struct {
	text  string
	start position
	next  *position // where the rest of what was asked for starts, or nil
}

// page returns as much of what in asks for as fits in chars characters and size
// bytes. It ends at a line end, unless one line is longer than that.
func (src *source) page(ctx context.Context, in readArgs, chars, size int) (page, error) {
	if src.binary() {
		return page{}, src.notText()
	}
	p := page{start: position{max(in.Offset, 1), max(in.Column, 1)}}
	size = min(size, chars*utf8.UTFMax)
	if in.Offset < 0 {
		if last, ok := src.tail(-in.Offset, min(chars, size)); ok && in.Limit == 0 && in.Column <= 1 {
			return page{text: last}, nil
		}
		total, err := skipLines(ctx, src.lines(), math.MaxInt)
		if err != nil {
			return page{}, err
		}
		p.start.line = max(total+in.Offset+1, 1)
	}
	r := src.lines()
	if err := src.seek(ctx, r, p.start); err != nil {
		return page{}, err
	}
	window, err := readLines(r, in.Limit, size+1, src.info.Size())
	if err != nil {
		return page{}, err
	}
	p.text = text.Head(text.HeadBytes(window, size), chars)
	if len(p.text) < len(window) {
		if end := strings.LastIndexByte(p.text, '\n'); end >= 0 {
			p.text = p.text[:end+1]
			p.next = &position{p.start.line + strings.Count(p.text, "\n"), 1}
		} else {
			p.next = &position{p.start.line, p.start.column + utf8.RuneCountInString(p.text)}
		}
	}
	if p.text == "" {
		return p, src.check(window, p.start.line) // no character starts anywhere in it
	}
	return p, src.check(p.text, p.start.line)
}

// tail returns the last n lines without reading those before them, if they are
// good UTF-8 within size bytes. All else needs line numbers, and so the whole file.
func (src *source) tail(n, size int) (string, bool) {
	if src.encoding != nil || src.info.Size() <= chunkBytes {
		return "", false
	}
	data := make([]byte, min(size, chunkBytes))
	if _, err := src.file.ReadAt(data, src.info.Size()-int64(len(data))); err != nil {
		return "", false
	}
	extra := bytes.Count(bytes.TrimSuffix(data, []byte{'\n'}), []byte{'\n'}) - n
	if extra < 0 || n < 0 {
		return "", false
	}
	skipped, _ := firstLines(data, extra+1)
	last := string(data[len(skipped):])
	return last, src.check(last, 1) == nil
}

func (src *source) seek(ctx context.Context, r *bufio.Reader, to position) error {
	lines, err := skipLines(ctx, r, to.line-1)
	if err != nil {
		return err
	}
	if _, err := r.Peek(1); errors.Is(err, io.EOF) && to.line > 1 {
		if lines == 1 && bytes.Count(src.head, []byte{'\r'}) > 1 {
			return fmt.Errorf("The lines of %s end in CR alone, so they count as one. Read it without offset.", src)
		}
		return fmt.Errorf("%s has %s, so there is no line %d. Use a lower offset.", src, text.Count(lines, "line"), to.line)
	}
	for column := 1; column < to.column; column++ {
		if c, _, err := r.ReadRune(); err != nil || c == '\n' {
			return fmt.Errorf("Line %d of %s has no column %d. Use a lower one.", to.line, src, to.column)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// skipLines reads past n lines, or to the end, and returns how many there were.
func skipLines(ctx context.Context, r *bufio.Reader, n int) (int, error) {
	lines, unfinished := 0, 0
	for lines < n && ctx.Err() == nil {
		chunk, err := r.Peek(r.Size())
		if len(chunk) == 0 && errors.Is(err, io.EOF) {
			return lines + unfinished, nil
		} else if len(chunk) == 0 {
			return 0, err
		}
		chunk, count := firstLines(chunk, n-lines)
		lines, unfinished = lines+count, 1
		if chunk[len(chunk)-1] == '\n' {
			unfinished = 0
		}
		_, _ = r.Discard(len(chunk))
	}
	return lines, ctx.Err()
}

// readLines reads n lines, or all if n is 0, but stops at size bytes. The file has about fileSize.
func readLines(r *bufio.Reader, n, size int, fileSize int64) (string, error) {
	var b strings.Builder
	if n == 0 {
		n = math.MaxInt
		b.Grow(int(min(int64(size), fileSize)))
	}
	for n > 0 && b.Len() < size {
		chunk, err := r.Peek(min(r.Size(), size-b.Len()))
		chunk, count := firstLines(chunk, n)
		b.Write(chunk)
		n -= count
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		_, _ = r.Discard(len(chunk))
	}
	return b.String(), nil
}

// firstLines cuts data after its nth line end, if it has that many, and counts those that remain.
func firstLines(data []byte, n int) ([]byte, int) {
	if count := bytes.Count(data, []byte{'\n'}); count < n {
		return data, count
	}
	end := 0
	for range n {
		end += bytes.IndexByte(data[end:], '\n') + 1
	}
	return data[:end], n
}

// note says how to get the rest of what in asked for.
func (p page) note(in readArgs, fileSize int64) string {
	args := fmt.Sprintf("offset=%d", p.next.line)
	if p.next.column > 1 {
		args += fmt.Sprintf(" column=%d", p.next.column)
	}
	if in.Limit > 0 {
		args += fmt.Sprintf(" limit=%d", in.Limit-(p.next.line-p.start.line))
	}
	return fmt.Sprintf("[The file has %s and goes on. Read on with %s]", text.Size(fileSize), args)
}
