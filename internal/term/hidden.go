package term

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"
)

// ReadHidden reads a line from a terminal without showing it. Ctrl-C gives io.EOF.
func ReadHidden(in io.Reader) (string, error) {
	file, ok := in.(*os.File)
	if !ok {
		return "", errors.New("the input is not a terminal")
	}
	state, err := term.MakeRaw(int(file.Fd()))
	if err != nil {
		return "", err
	}
	defer term.Restore(int(file.Fd()), state) //nolint:errcheck // Nothing more can be done for the terminal.
	return term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, io.Discard}, "").ReadPassword("")
}
