package markdown

import (
	"strings"

	"github.com/patchbay/patchbay/internal/term"
)

type style uint8

const (
	bold style = 1 << iota
	dim
	italic
	underline
	code
)

// A span is safe text in one style.
type span struct {
	text  string
	style style
}

type line []span

func (l line) plain() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

// paint returns the line with escape sequences for those of its styles that are allowed.
func (l line) paint(allowed style) string {
	var b strings.Builder
	var current style
	set := func(s style) {
		if s == current {
			return
		}
		b.WriteString("\x1b[0")
		for bit, parameter := range []string{";1", ";2", ";3", ";4", ";36"} {
			if s&(1<<bit) != 0 {
				b.WriteString(parameter)
			}
		}
		b.WriteByte('m')
		current = s
	}
	for _, s := range l {
		set(s.style & allowed)
		b.WriteString(s.text)
	}
	set(0)
	return b.String()
}

// wrap breaks the line at its line feeds, and at spaces or wide characters so
// that it fits width. A longer word, such as a URL, stays whole.
func (l line) wrap(width int) (lines []line) {
	var current, word line
	var used, spaces, wordWidth int
	var spaceStyle style
	endWord := func() {
		if word == nil {
			return
		}
		if used > 0 && used+spaces+wordWidth > width {
			lines, current, used = append(lines, current), nil, 0
		}
		if used > 0 && spaces > 0 {
			current, used = append(current, span{strings.Repeat(" ", spaces), spaceStyle}), used+spaces
		}
		current, used = append(current, word...), used+wordWidth
		word, spaces, wordWidth = nil, 0, 0
	}
	afterWide := false
	for _, s := range l {
		for _, r := range s.text {
			cells := term.Cells(r)
			// Chinese may break between any two characters, but not before a stop.
			if r <= ' ' || cells > 0 && (cells == 2 || afterWide) && !strings.ContainsRune("，。、；：！？）】》」,.;:!?)", r) {
				endWord()
			}
			switch afterWide = cells == 2; r {
			case '\n':
				lines, current, used = append(lines, current), nil, 0
			case ' ', '\t':
				spaces, spaceStyle = spaces+1, s.style
			default:
				word, wordWidth = append(word, span{string(r), s.style}), wordWidth+cells
			}
		}
	}
	if endWord(); current != nil {
		lines = append(lines, current)
	}
	return lines
}

// height returns how many rows a terminal takes to show the line.
func (l line) height(columns int) int {
	rows, used := 1, 0
	for _, r := range l.plain() {
		cells := term.Cells(r)
		if r == '\t' {
			cells = max(0, min(8-used%8, columns-1-used))
		}
		if used += cells; used > columns {
			rows, used = rows+1, cells
		}
	}
	return rows
}
