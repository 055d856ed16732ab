package edit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A statement is a table header or a key and its value, as whole lines.
type statement struct {
	header     bool
	key        []string // from the top of the document
	start, end int
	// lead is where the comments directly above the statement start.
	lead int
	// value is where a key's value starts.
	value int
}

func statements(doc string) []statement {
	var (
		all   []statement
		table []string
		p     unstable.Parser
		floor int
	)
	for p.Reset([]byte(doc)); p.NextExpression(); {
		n := p.Expression()
		s := statement{header: n.Kind != unstable.KeyValue}
		if !s.header {
			s.key = slices.Clone(table)
		}
		keyEnd := 0
		for parts := n.Key(); parts.Next(); {
			part := parts.Node()
			s.key, keyEnd = append(s.key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
		}
		s.start, s.end = lineStart(doc, keyEnd), lineEnd(doc, max(keyEnd, int(n.Raw.Offset+n.Raw.Length)))
		s.value = len(doc) - len(strings.TrimLeft(doc[keyEnd:], " \t="))
		for s.lead = s.start; s.lead > floor; {
			above := lineStart(doc, s.lead-1)
			if !strings.HasPrefix(strings.TrimSpace(doc[above:s.lead]), "#") {
				break
			}
			s.lead = above
		}
		if s.header {
			table = s.key
		}
		all, floor = append(all, s), s.end
	}
	return all
}

// tomlTable writes a header and the members under it.
func tomlTable(header string, members rawjson.Object) string {
	return strings.Join(append([]string{header}, tomlMembers(members)...), "\n") + "\n"
}

func tomlMembers(members rawjson.Object) []string {
	var lines []string
	for _, m := range members {
		lines = append(lines, tomlKey(m.Name)+" = "+tomlValue(m.Value))
	}
	return lines
}

func tomlKey(name string) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	if name != "" && strings.Trim(name, bare) == "" {
		return name
	}
	return tomlValue(rawjson.Quote(name))
}

// tomlValue writes a JSON value inline. Strings get the double quotes that
// tutorials use, where go-toml would write single ones.
func tomlValue(v rawjson.Value) string {
	switch v.Kind() {
	case '{':
		return "{ " + strings.Join(tomlMembers(rawjson.AsObject(v)), ", ") + " }"
	case '[':
		var items []string
		for _, item := range rawjson.AsArray(v) {
			items = append(items, tomlValue(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case '"':
		return strings.ReplaceAll(string(rawjson.Quote(rawjson.Unquote(v))), "\x7f", `\u007f`)
	}
	return string(v)
}
