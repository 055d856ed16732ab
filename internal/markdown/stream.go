package markdown

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/patchbay/patchbay/internal/term"
)

// A Stream shows text as it comes, and redraws the last block as its shape
// becomes clear. Nothing else may write to the terminal until End.
type Stream struct {
	out     io.Writer
	parser  parser.Parser
	allowed style

	pending []byte // the source of the blocks that may still change
	drawn   int    // how much of it is on the screen
	rows    []row  // the lines drawn for it
	begun   bool   // an earlier block is above them
}

type row struct {
	painted string
	height  int
}

// NewStream returns a stream to a terminal that obeys escape sequences.
func NewStream(out io.Writer) *Stream {
	s := &Stream{out: out, parser: goldmark.New(goldmark.WithExtensions(extension.Table)).Parser(), allowed: ^style(0)}
	if os.Getenv("NO_COLOR") != "" {
		s.allowed &^= code
	}
	return s
}

// Add takes more of the text.
func (s *Stream) Add(more string) {
	s.pending = append(s.pending, more...)
	// A long block is redrawn less often, which keeps the whole cost linear.
	if len(s.pending)-s.drawn > len(s.pending)/100 {
		s.draw()
	}
}

// End finishes the text. The stream can then take another.
func (s *Stream) End() {
	s.draw()
	s.pending, s.drawn, s.rows, s.begun = nil, 0, nil, false
}

func (s *Stream) draw() {
	columns, height := term.Size(s.out)
	doc := s.parser.Parse(text.NewReader(s.pending))
	var rows []row
	settledRows, settled := 0, 0
	for n := doc.FirstChild(); n != nil; n = n.NextSibling() {
		if start, ok := s.freshStart(n); ok {
			settledRows, settled = len(rows), start
		}
		lines := renderer{s.pending}.block(n, max(columns-1, minWidth))
		if len(lines) > 0 && (s.begun || len(rows) > 0) {
			rows = append(rows, row{"", 1})
		}
		for _, l := range lines {
			rows = append(rows, row{l.paint(s.allowed), l.height(columns)})
		}
	}
	s.update(rows, height)
	s.begun = s.begun || settledRows > 0
	s.pending, s.rows = s.pending[settled:], rows[settledRows:]
	s.drawn = len(s.pending)
}

// freshStart returns where n starts, if nothing that follows can change the blocks
// before it: an empty line precedes it, and its first line is whole.
func (s *Stream) freshStart(n ast.Node) (int, bool) {
	if n.Pos() <= 0 || n.Pos() > len(s.pending) {
		return 0, false
	}
	start := bytes.LastIndexByte(s.pending[:n.Pos()], '\n') + 1
	return start, bytes.HasSuffix(s.pending[:start], []byte("\n\n")) && bytes.Contains(s.pending[start:], []byte("\n"))
}

// update rewrites the rows that differ, as far up as the screen still shows them.
func (s *Stream) update(rows []row, height int) {
	same := 0
	for same < min(len(rows), len(s.rows)) && rows[same] == s.rows[same] {
		same++
	}
	from, up := len(s.rows), 0
	for from > same && up+s.rows[from-1].height < height {
		from--
		up += s.rows[from].height
	}
	var b strings.Builder
	if up > 0 {
		fmt.Fprintf(&b, "\x1b[%dA\x1b[J", up)
	} else if from > same { // the last row is taller than the screen, so it is written again below
		from--
	}
	for _, r := range rows[min(from, len(rows)):] {
		b.WriteString(r.painted + "\n")
	}
	_, _ = io.WriteString(s.out, b.String()) // a terminal that is gone cannot be told so
}
