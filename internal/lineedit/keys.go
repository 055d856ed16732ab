package lineedit

import (
	"bufio"
	"strings"

	"github.com/patchbay/patchbay/internal/term"
)

// A key is a character, or one of the negative values below.
type key rune

const (
	unknown key = -iota - 1
	up
	down
	left
	right
	home
	end
	wordLeft
	wordRight
	wordBackspace
	deleteKey
	newline
	paste

	enter     key = '\r'
	escape    key = 0x1b
	backspace key = 0x7f
)

// Between pasteOn and pasteOff, a terminal marks the start and end of pasted text.
const (
	pasteOn  = "\x1b[?2004h"
	pasteOff = "\x1b[?2004l"
	pasteEnd = "\x1b[201~"
)

func ctrl(letter key) key { return letter & 0x1f }

func readKey(in *bufio.Reader) (key, error) {
	r, _, err := in.ReadRune()
	if key(r) != escape {
		return key(r), err
	}
	if in.Buffered() == 0 { // the Esc key itself, for a sequence comes all at once
		return unknown, nil
	}
	r, _, err = in.ReadRune()
	sequence := string(r)
	for open := r == '[' || r == 'O'; open && err == nil; open = r < '@' {
		r, _, err = in.ReadRune()
		sequence += string(r)
	}
	return named(sequence), err
}

// named returns the key for what follows an escape.
func named(sequence string) key {
	switch sequence {
	case "[A", "OA":
		return up
	case "[B", "OB":
		return down
	case "[C", "OC":
		return right
	case "[D", "OD":
		return left
	case "[H", "OH", "[1~", "[7~":
		return home
	case "[F", "OF", "[4~", "[8~":
		return end
	case "b", "[1;5D", "[1;3D":
		return wordLeft
	case "f", "[1;5C", "[1;3C":
		return wordRight
	case "\x7f":
		return wordBackspace
	case "[3~":
		return deleteKey
	case "\r":
		return newline
	case "[200~":
		return paste
	}
	return unknown
}

// readPaste reads to the end of pasted text.
func readPaste(in *bufio.Reader) (string, error) {
	var pasted strings.Builder
	for {
		part, err := in.ReadString('~')
		pasted.WriteString(part)
		if text, ended := strings.CutSuffix(pasted.String(), pasteEnd); ended || err != nil {
			return term.Safe(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)), err
		}
	}
}
