package cli

import (
	"context"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/wire"
)

// A pair is one key=value of a command line.
type pair struct{ key, value string }

func parsePairs(words []string) ([]pair, error) {
	pairs := make([]pair, len(words))
	for i, word := range words {
		key, value, found := strings.Cut(word, "=")
		if !found || key == "" {
			return nil, usagef("%q is not key=value. Write each argument as in path=notes.txt, with quotes around a value that has spaces. JSON goes after --args.", text.Clip(word, 60))
		}
		pairs[i] = pair{key, value}
	}
	return pairs, nil
}

// withPairs adds pairs to args, each in the type that the schema wants. A key that is given several times makes a list.
func withPairs(args rawjson.Object, pairs []pair, s *schema.Schema) rawjson.Value {
	given := map[string][]rawjson.Value{}
	for _, p := range pairs {
		value := s.FromText(p.key, p.value)
		items := []rawjson.Value{value}
		if value.Kind() == '[' {
			items = rawjson.AsArray(value)
		}
		repeated := given[p.key] != nil
		if given[p.key] = append(given[p.key], items...); repeated {
			value = rawjson.Array(given[p.key]...)
		}
		args = args.With(p.key, value)
	}
	return args.Value()
}

// readArgs reads the value of --args: JSON, @FILE, or - for stdin.
func (a *app) readArgs(ctx context.Context, flag string) (rawjson.Object, error) {
	data, err := []byte(flag), error(nil)
	if flag == "" {
		return nil, nil
	} else if flag == "-" {
		data, err = a.readInput(ctx, flag, wire.MaxMessage)
	} else if file, ok := strings.CutPrefix(flag, "@"); ok {
		data, err = a.readInput(ctx, file, wire.MaxMessage)
	}
	if err != nil {
		return nil, err
	}
	if data, err = text.Decode(data); err != nil {
		return nil, usagef("--args cannot be read: %w.", err)
	}
	args, err := rawjson.Parse(data)
	if err != nil {
		return nil, usagef(`--args must be one JSON object, such as '{"path":"a.txt"}': %w. If your shell drops the quotes, use key=value or --args @FILE.`, err)
	}
	return args, nil
}
