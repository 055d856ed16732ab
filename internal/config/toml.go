package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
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

func (d *Document) readTOML() error {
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
			return d.errorAtLine(line, column, cause)
		}
		return &Error{File: d.File, Cause: cause}
	}
	tree, err := json.Marshal(parsed, json.Deterministic(true))
	if err != nil {
		return d.wrongValue("", err)
	}
	d.Tree = rawjson.AsObject(tree)
	return nil
}

// Foreign reports whether the file is a host's rather than Patchbay's own.
func (d *Document) Foreign() bool {
	return d.JSON || slices.ContainsFunc(codexKeys, d.Tree.Has) ||
		d.Tree.Get("model").Kind() == '"' || // Codex's model is a name, where Patchbay's is a table
		filepath.Base(filepath.Dir(d.File)) == ".codex"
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
