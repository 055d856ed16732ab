package cli

import (
	"context"
	"os"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

// maxInputBytes bounds a file of tools or of cases.
const maxInputBytes = 64 << 20

// readInput returns a file, or for "-" stdin.
func (a *app) readInput(ctx context.Context, file string, limit int64) ([]byte, error) {
	in, name := a.stdin, "stdin"
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return nil, usagef("%w. Check the path.", err)
		}
		defer opened.Close()
		in, name = opened, file
	}
	data, err := term.ReadAll(ctx, in, limit+1)
	if err != nil {
		return nil, usagef("%w. Give the path of a file.", err)
	}
	if int64(len(data)) > limit {
		return nil, usagef("%s is over the limit of %s. Split it.", name, text.Size(limit))
	}
	return data, nil
}

// readTools returns the definitions in a tools/list result, in the response around one, or in a bare array.
func (a *app) readTools(ctx context.Context, file string) ([]rawjson.Value, error) {
	const how = "It must hold a tools/list result, {\"tools\": […]}, as `patchbay tools --json` prints."
	data, err := a.readInput(ctx, file, maxInputBytes)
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
