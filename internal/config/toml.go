package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// codexKeys are top-level keys that only Codex's config.toml has.
var codexKeys = []string{
	"approval_policy", "features", "model_provider", "model_providers", "model_reasoning_effort",
	"notify", "profile", "profiles", "projects", "sandbox_mode", "shell_environment_policy", "tui",
}

func (d *document) readTOML(cfg *Config) (rawjson.Object, error) {
	offsets := sync.OnceValue(func() map[jsontext.Pointer]int { return tomlOffsets(d.data) })
	d.offset = func(key jsontext.Pointer) int {
		if offset, ok := offsets()[key]; ok {
			return offset
		}
		return -1
	}
	var parsed map[string]any
	if err := toml.Unmarshal(d.data, &parsed); err != nil {
		cause := strings.TrimPrefix(err.Error(), "toml: ")
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntax.Position()
			return nil, d.errorAtLine(line, column, cause)
		}
		return nil, &Error{File: d.file, Cause: cause}
	}
	tree, err := table(parsed)
	if err != nil {
		return nil, d.wrongValue(err)
	}
	// Codex's model is a name, where Patchbay's is a table.
	if tree.Get("model").Kind() == '"' {
		cfg.Foreign, tree = true, tree.Without("model")
	}
	cfg.Foreign = cfg.Foreign || slices.ContainsFunc(codexKeys, tree.Has)
	return tree, nil
}

// tomlOffsets finds where each table and key of a valid document is first written.
func tomlOffsets(data []byte) map[jsontext.Pointer]int {
	offsets := map[jsontext.Pointer]int{}
	note := func(key jsontext.Pointer, n *unstable.Node) (jsontext.Pointer, int) {
		offset := 0
		for parts := n.Key(); parts.Next(); {
			key, offset = key.AppendToken(string(parts.Node().Data)), int(parts.Node().Raw.Offset)
			if _, seen := offsets[key]; !seen {
				offsets[key] = offset
			}
		}
		return key, offset
	}
	var (
		p       unstable.Parser
		current jsontext.Pointer
		counts  = map[jsontext.Pointer]int{}
	)
	for p.Reset(data); p.NextExpression(); {
		switch n := p.Expression(); n.Kind {
		case unstable.Table:
			current, _ = note("", n)
		case unstable.ArrayTable:
			list, offset := note("", n)
			current = list.AppendToken(strconv.Itoa(counts[list]))
			offsets[current] = offset
			counts[list]++
		case unstable.KeyValue:
			note(current, n)
		default:
		}
	}
	return offsets
}
