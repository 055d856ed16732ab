package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// keptBuffer is the largest buffer that is held on to between messages.
const keptBuffer = 4 << 20

// A LineReader reads lines of up to [MaxMessage] bytes.
type LineReader struct {
	in   *bufio.Reader
	line []byte
}

// NewLineReader returns a reader of r's lines.
func NewLineReader(r io.Reader) *LineReader { return &LineReader{in: bufio.NewReaderSize(r, 64<<10)} }

// Next returns the next line, less its end, for the caller to keep. A line that
// is too long gives its start and [ErrTooLarge], and reading can go on after it.
func (r *LineReader) Next() ([]byte, error) {
	if r.line = r.line[:0]; cap(r.line) > keptBuffer {
		r.line = nil
	}
	for size := 0; ; {
		part, err := r.in.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if size += len(part); size <= MaxMessage {
			if !more && len(r.line) == 0 && size > 0 {
				return bytes.Clone(trimEnd(part)), nil
			}
			r.line = append(r.line, part...)
		}
		switch {
		case more:
		case size > MaxMessage:
			return bytes.Clone(r.line[:1024]), ErrTooLarge
		case size == 0:
			return nil, err
		case cap(r.line) > keptBuffer:
			return trimEnd(r.line), nil
		default:
			return bytes.Clone(trimEnd(r.line)), nil
		}
	}
}

// Buffered reports whether more has already arrived.
func (r *LineReader) Buffered() bool { return r.in.Buffered() > 0 }

func trimEnd(line []byte) []byte { return bytes.TrimRight(line, "\r\n") }

// ReadBody reads an HTTP body of up to [MaxMessage] bytes. length is what its sender said, or -1.
func ReadBody(body io.Reader, length int64) ([]byte, error) {
	if length > MaxMessage {
		return nil, ErrTooLarge
	}
	if 0 <= length && length <= keptBuffer {
		data := make([]byte, length)
		_, err := io.ReadFull(body, data)
		return data, err
	}
	data, err := io.ReadAll(io.LimitReader(body, MaxMessage+1))
	if len(data) > MaxMessage {
		return nil, ErrTooLarge
	}
	return data, err
}
