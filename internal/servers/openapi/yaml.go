package openapi

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/patchbay/patchbay/internal/rawjson"
)

const (
	// The parser takes some 25 times a document's size in memory.
	maxYAMLSize  = 40 << 20
	maxYAMLDepth = 500
	// Aliases may multiply a document's nodes, up to this many for each byte.
	maxYAMLGrowth = 10
)

var errLargeYAML = fmt.Errorf("is not valid JSON, and is over the limit of %d MiB for YAML. Convert it to JSON", maxYAMLSize>>20)

// yamlToJSON works from nodes, since decoding to Go values would lose the order
// of keys, round numbers and turn dates into times.
func yamlToJSON(data []byte) ([]byte, error) {
	if len(data) > maxYAMLSize {
		return nil, errLargeYAML
	}
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, err
	}
	if len(root.Content) == 0 {
		return nil, errors.New("it is empty")
	}
	w := yamlWriter{budget: maxYAMLGrowth*len(data) + 1<<20}
	err := w.write(root.Content[0], 0)
	return w.out, err
}

type yamlWriter struct {
	out    []byte
	budget int // bytes left to visit
}

// visit follows an alias, and refuses a document that never ends.
func (w *yamlWriter) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if w.budget -= 1 + len(n.Value); w.budget < 0 || depth > maxYAMLDepth {
		return nil, fmt.Errorf("line %d: it nests over %d deep, or its aliases expand it over %d times", n.Line, maxYAMLDepth, maxYAMLGrowth)
	}
	return n, nil
}

func (w *yamlWriter) write(n *yaml.Node, depth int) error {
	n, err := w.visit(n, depth)
	if err != nil {
		return err
	}
	switch n.Kind {
	case yaml.MappingNode:
		w.out = append(w.out, '{')
		err = w.members(n, map[string]bool{}, depth+1)
		w.out = append(w.out, '}')
	case yaml.SequenceNode:
		w.out = append(w.out, '[')
		for i, item := range n.Content {
			if i > 0 {
				w.out = append(w.out, ',')
			}
			if err := w.write(item, depth+1); err != nil {
				return err
			}
		}
		w.out = append(w.out, ']')
	default:
		w.out = append(w.out, yamlScalar(n)...)
	}
	return err
}

// members writes the keys of a mapping that are not written yet, then those that it merges in with <<.
func (w *yamlWriter) members(n *yaml.Node, written map[string]bool, depth int) error {
	var merged []*yaml.Node
	own := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, err := w.visit(pair[0], depth)
		switch {
		case err != nil:
			return err
		case key.ShortTag() == "!!merge" && pair[1].Kind == yaml.SequenceNode:
			merged = append(merged, pair[1].Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, pair[1])
		case own[key.Value]:
			return fmt.Errorf("line %d: the key %q is there twice", pair[0].Line, key.Value)
		case written[key.Value]:
			own[key.Value] = true
		default:
			if len(written) > 0 {
				w.out = append(w.out, ',')
			}
			own[key.Value], written[key.Value] = true, true
			w.out = append(rawjson.AppendQuote(w.out, key.Value), ':')
			if err := w.write(pair[1], depth); err != nil {
				return err
			}
		}
	}
	for _, source := range merged {
		source, err := w.visit(source, depth)
		if err != nil {
			return err
		}
		if source.Kind != yaml.MappingNode {
			return fmt.Errorf("line %d: only a mapping can be merged with <<", source.Line)
		}
		if err := w.members(source, written, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// yamlScalar keeps to JSON's own literals, as OpenAPI asks. So 007 and 2024-01-02 are text.
func yamlScalar(n *yaml.Node) rawjson.Value {
	switch literal := rawjson.Value(n.Value); n.ShortTag() {
	case "!!null":
		return rawjson.Value("null")
	case "!!bool":
		var b bool
		if n.Decode(&b) == nil {
			return rawjson.Of(b)
		}
	case "!!int", "!!float":
		if literal.Kind() == '0' && literal.IsValid() {
			return literal
		}
	}
	return rawjson.Quote(n.Value)
}
