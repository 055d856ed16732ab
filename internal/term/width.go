package term

import (
	"os"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// Cells returns how many columns r takes on a terminal.
func Cells(r rune) int {
	switch {
	case r < 0x300:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Width returns how many columns a line without control codes takes.
func Width(line string) (n int) {
	for _, r := range line {
		n += Cells(r)
	}
	return n
}

// Fit shortens a line without control codes to the given columns, and marks the cut.
func Fit(line string, columns int) string {
	end, used := 0, 0
	for i, r := range line {
		if used < columns {
			end = i
		}
		if used += Cells(r); used > columns {
			return line[:end] + "…"
		}
	}
	return line
}

// Size returns the columns and rows of a terminal, or the usual 80 by 24 if it does not say.
func Size(stream any) (columns, rows int) {
	if f, ok := stream.(*os.File); ok {
		if columns, rows, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 && rows > 0 {
			return columns, rows
		}
	}
	return 80, 24
}
