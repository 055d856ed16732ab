package lineedit

import (
	"fmt"
	"io"
	"strings"

	"github.com/patchbay/patchbay/internal/term"
)

// A screen draws the message that is being edited.
type screen struct {
	out    io.Writer
	prompt string
	row    int // how far the cursor is below the first row drawn
}

// write ignores errors: a terminal that is gone also ends the input.
func (s *screen) write(text string) { _, _ = io.WriteString(s.out, text) }

// layout breaks the message into rows, and finds the cursor. It leaves the last
// column free, where terminals differ on when they wrap.
func (s *screen) layout(line []rune, at, columns int) (rows []string, row, column int) {
	indent := term.Width(s.prompt)
	current, used := []rune(s.prompt), indent
	next := func() {
		rows, current, used = append(rows, string(current)), []rune(strings.Repeat(" ", indent)), indent
	}
	for i, r := range line {
		if r != '\n' && used+term.Cells(r) >= columns {
			next()
		}
		if i == at {
			row, column = len(rows), used
		}
		switch r {
		case '\n':
			next()
		case '\t':
			current, used = append(current, ' '), used+1
		default:
			current, used = append(current, r), used+term.Cells(r)
		}
	}
	if at == len(line) {
		row, column = len(rows), used
	}
	return append(rows, string(current)), row, column
}

// draw shows as much of the message as fits, and puts the cursor at index at.
func (s *screen) draw(line []rune, at int) {
	columns, height := term.Size(s.out)
	rows, row, column := s.layout(line, at, columns)
	first := max(0, row-height+1)
	rows, row = rows[first:min(len(rows), first+height)], row-first
	s.write(s.erase() + strings.Join(rows, "\r\n") + move(len(rows)-1-row, 'A') + "\r" + move(column, 'C'))
	s.row = row
}

// leave shows the whole message, and moves below it.
func (s *screen) leave(line []rune) {
	columns, _ := term.Size(s.out)
	rows, _, _ := s.layout(line, 0, columns)
	s.write(s.erase() + strings.Join(rows, "\r\n") + "\r\n")
	s.row = 0
}

func (s *screen) erase() string { return move(s.row, 'A') + "\r\x1b[J" }

func (s *screen) clear() {
	s.write("\x1b[H\x1b[2J")
	s.row = 0
}

func move(n int, direction rune) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", n, direction)
}
