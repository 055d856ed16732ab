// Package lineedit reads a message from a terminal, with Emacs keys, history and
// completion. Unlike x/term's editor it knows that 汉 takes two columns, and it
// keeps pasted lines in one message.
package lineedit

import (
	"bufio"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	xterm "golang.org/x/term"

	"github.com/patchbay/patchbay/internal/term"
)

// ErrInterrupted is Ctrl-C on an empty line.
var ErrInterrupted = errors.New("interrupted")

// An Editor reads messages one at a time. It reads its input only inside Read.
type Editor struct {
	// History holds earlier messages, oldest first. Read adds to it.
	History []string
	// Complete, if not nil, returns the words that start with word.
	Complete func(word string) []string

	in   *bufio.Reader
	file *os.File // nil if the input is not a terminal
	screen

	line   []rune
	at     int    // the cursor, as an index into line
	killed []rune // for Ctrl-Y
	recall int    // the entry of History that is shown
	draft  []rune // what was typed before History was entered
}

// New returns an editor on a terminal's input and output.
func New(in io.Reader, out io.Writer) *Editor {
	e := &Editor{in: bufio.NewReader(in), screen: screen{out: out}}
	if term.Is(in) {
		e.file = in.(*os.File)
	}
	return e
}

// Read returns the next message, [io.EOF] after Ctrl-D, or [ErrInterrupted].
func (e *Editor) Read(prompt string) (string, error) {
	if e.file != nil {
		state, err := xterm.MakeRaw(int(e.file.Fd()))
		if err != nil {
			return "", err
		}
		defer xterm.Restore(int(e.file.Fd()), state) //nolint:errcheck // A terminal that is gone needs no restoring.
	}
	e.write(pasteOn)
	defer e.write(pasteOff)
	e.prompt, e.line, e.at, e.recall = prompt, nil, 0, len(e.History)
	for {
		if e.in.Buffered() == 0 {
			e.draw(e.line, e.at)
		}
		k, err := readKey(e.in)
		switch {
		case err != nil:
		case k == enter, k == ctrl('J'): // a line that was typed ahead ends in Ctrl-J
			return e.accept(), nil
		case k == ctrl('C') && len(e.line) == 0:
			err = ErrInterrupted
		case k == ctrl('D') && len(e.line) == 0:
			err = io.EOF
		case k == paste:
			var pasted string
			pasted, err = readPaste(e.in)
			e.insert([]rune(pasted)...)
		default:
			e.edit(k)
		}
		if err != nil {
			e.leave(e.line)
			return "", err
		}
	}
}

// Abandon leaves the screen fit for others while a Read still waits, as when the process must end.
func (e *Editor) Abandon() { e.write(pasteOff + "\r\n") }

func (e *Editor) accept() string {
	e.leave(e.line)
	message := string(e.line)
	if n := len(e.History); strings.TrimSpace(message) != "" && (n == 0 || e.History[n-1] != message) {
		e.History = append(e.History, message)
	}
	return message
}

func (e *Editor) edit(k key) {
	switch k {
	case left, ctrl('B'):
		e.at = e.step(-1)
	case right, ctrl('F'):
		e.at = e.step(+1)
	case wordLeft:
		e.at = e.wordStart()
	case wordRight:
		e.at = e.wordEnd()
	case home, ctrl('A'):
		e.at = 0
	case end, ctrl('E'):
		e.at = len(e.line)
	case backspace, ctrl('H'):
		e.cut(e.step(-1), e.at)
	case deleteKey, ctrl('D'):
		e.cut(e.at, e.step(+1))
	case wordBackspace, ctrl('W'):
		e.killed = e.cut(e.wordStart(), e.at)
	case ctrl('U'):
		e.killed = e.cut(0, e.at)
	case ctrl('K'):
		e.killed = e.cut(e.at, len(e.line))
	case ctrl('C'):
		e.killed = e.cut(0, len(e.line))
	case ctrl('Y'):
		e.insert(e.killed...)
	case up, ctrl('P'):
		e.show(e.recall - 1)
	case down, ctrl('N'):
		e.show(e.recall + 1)
	case ctrl('L'):
		e.clear()
	case newline:
		e.insert('\n')
	case '\t':
		e.complete()
	default:
		if k >= ' ' && !unicode.IsControl(rune(k)) {
			e.insert(rune(k))
		}
	}
}

func (e *Editor) insert(runes ...rune) {
	e.line = slices.Insert(e.line, e.at, runes...)
	e.at += len(runes)
}

func (e *Editor) cut(from, to int) []rune {
	gone := slices.Clone(e.line[from:to])
	e.line, e.at = slices.Delete(e.line, from, to), from
	return gone
}

// step returns the cursor's place one character away. A combining mark goes with its letter.
func (e *Editor) step(by int) int {
	at := min(max(e.at+by, 0), len(e.line))
	for at > 0 && at < len(e.line) && term.Cells(e.line[at]) == 0 {
		at += by
	}
	return at
}

// wordStart returns where the word before the cursor starts.
func (e *Editor) wordStart() int {
	before := strings.TrimRightFunc(string(e.line[:e.at]), unicode.IsSpace)
	return len([]rune(strings.TrimRightFunc(before, notSpace)))
}

func (e *Editor) wordEnd() int {
	after := strings.TrimLeftFunc(string(e.line[e.at:]), unicode.IsSpace)
	return len(e.line) - len([]rune(strings.TrimLeftFunc(after, notSpace)))
}

func notSpace(r rune) bool { return !unicode.IsSpace(r) }

// show replaces the line with an entry of History. The one after the last is the draft.
func (e *Editor) show(entry int) {
	if entry < 0 || entry > len(e.History) {
		return
	}
	if e.recall == len(e.History) {
		e.draft = e.line
	}
	if e.recall, e.line = entry, e.draft; entry < len(e.History) {
		e.line = []rune(term.Safe(e.History[entry]))
	}
	e.at = len(e.line)
}

// complete extends the word at the cursor as far as all candidates agree, or lists them.
func (e *Editor) complete() {
	start := e.wordStart()
	word := string(e.line[start:e.at])
	if e.Complete == nil || word == "" {
		return
	}
	candidates := e.Complete(word)
	if len(candidates) == 0 {
		return
	}
	common := []rune(candidates[0])
	for _, c := range candidates {
		for !strings.HasPrefix(c, string(common)) {
			common = common[:len(common)-1]
		}
	}
	if len(common) > e.at-start {
		e.cut(start, e.at)
		e.insert([]rune(term.Safe(string(common)))...)
	} else if len(candidates) > 1 {
		e.leave(e.line)
		e.write(term.Safe(strings.Join(candidates, "  ")) + "\r\n")
	}
}
