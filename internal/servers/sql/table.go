package sql

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/text"
)

// The limits of one result.
const (
	maxRows  = 1000
	maxBytes = 1 << 20
)

const null = "NULL"

// A table lays out a result as lines of tab-separated values, up to the limits.
type table struct {
	text  []byte
	count int
	cut   bool
}

func (t *table) start(columns []string) {
	*t = table{text: make([]byte, 0, 512)}
	for _, name := range columns {
		t.text = appendCell(append(t.text, '\t'), []byte(name))
	}
	t.endRow(0)
}

func (t *table) add(cells [][]byte) bool {
	if t.cut = t.cut || t.count == maxRows; t.cut {
		return false
	}
	start := len(t.text)
	for _, cell := range cells {
		if t.cut = len(t.text)+len(cell) > maxBytes; t.cut {
			break
		}
		t.text = appendCell(append(t.text, '\t'), cell)
	}
	if t.cut = t.cut || len(t.text) > maxBytes; t.cut {
		t.text = t.text[:start]
		return false
	}
	t.endRow(start)
	t.count++
	return true
}

// endRow turns the tab before a row's first cell into a line break.
func (t *table) endRow(start int) {
	if start < len(t.text) {
		t.text[start] = '\n'
	}
}

// String puts the count first, so that it is on the first page of a paged result.
func (t *table) String() string {
	summary := text.Count(t.count, "row")
	if t.cut {
		summary = fmt.Sprintf("First %s only: the result was cut at the limit of %d rows or %s. "+
			"Narrow the query, or get more with ORDER BY, LIMIT and OFFSET.", summary, maxRows, text.Size(maxBytes))
	}
	return summary + string(t.text)
}

// appendCell writes a value as it is, or in quotes where that could be misread.
func appendCell(dst, cell []byte) []byte {
	switch {
	case cell == nil:
		return append(dst, null...)
	case ambiguous(cell):
		return strconv.AppendQuote(dst, string(cell))
	}
	return append(dst, cell...)
}

func ambiguous(cell []byte) bool {
	if len(cell) == 0 || string(cell) == null || cell[0] == '"' || cell[0] == ' ' || cell[len(cell)-1] == ' ' {
		return true
	}
	var bits byte
	for _, b := range cell {
		if b < ' ' || b == 0x7f {
			return true
		}
		bits |= b
	}
	return bits >= utf8.RuneSelf && !utf8.Valid(cell)
}

// appendHex writes binary data, but no more than shows that it cannot fit in a table.
func appendHex(dst, data []byte) []byte {
	return hex.AppendEncode(dst, data[:min(len(data), maxBytes)])
}

// appendFloat writes the fewest digits that read back as f.
func appendFloat(dst []byte, f float64, bits int) []byte {
	format := byte('f')
	if size := max(f, -f); size != 0 && (size < 1e-4 || size >= 1e15) {
		format = 'e'
	}
	return strconv.AppendFloat(dst, f, format, -1, bits)
}
