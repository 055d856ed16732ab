package cli

import (
	"io"
	"os"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// maxInputBytes bounds a file of tools or of cases.
const maxInputBytes = 64 << 20

// readInput returns a file, or for "-" stdin.
func (a *app) readInput(file string) ([]byte, error) {
	in := a.stdin
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return nil, usagef("%w. Check the path.", err)
		}
		defer opened.Close()
		in = opened
	}
	data, err := io.ReadAll(io.LimitReader(in, maxInputBytes+1))
	if err != nil {
		return nil, usagef("%w. Give the path of a file.", err)
	}
	if len(data) > maxInputBytes {
		return nil, usagef("%s is over the limit of %s. Split it.", file, text.Size(maxInputBytes))
	}
	return data, nil
}

// readTools returns the definitions in a tools/list result, in the response around one, or in a bare array.
func (a *app) readTools(file string) ([]rawjson.Value, error) {
	const how = "It must hold a tools/list result, {\"tools\": […]}, as `patchbay tools --json` prints."
	data, err := a.readInput(file)
	if err != nil {
		return nil, err
	}
	var list rawjson.Value
	if data, err = text.Decode(data); err == nil {
		err = rawjson.Decode(data, &list)
	}
	if err != nil {
		return nil, usagef("%s is not JSON (%w). %s", file, err, how)
	}
	for _, key := range []string{"result", "tools"} {
		if inner := rawjson.AsObject(list).Get(key); inner != nil {
			list = inner
		}
	}
	if list.Kind() != '[' {
		return nil, usagef("%s has no list of tools. %s", file, how)
	}
	return rawjson.AsArray(list), nil
}
