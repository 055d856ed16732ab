package edit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A statement is a table header, or a key and its value.
type statement struct {
	header bool
	// inline says that the statement is inside braces. Any other spans whole lines.
	inline bool
	key    []string // from the top of the document
	// table is how much of key the table around the statement accounts for.
	table      int
	start, end int
	// lead is where the comments directly above the statement start.
	lead            int
	value, valueEnd int
}

func (s statement) under(key []string) bool {
	return len(s.key) >= len(key) && slices.Equal(s.key[:len(key)], key)
}

// statements lists a document's statements in order.
func statements(doc string) []statement {
	var (
		all   []statement
		table []string
		p     unstable.Parser
		floor int
	)
	for p.Reset([]byte(doc)); p.NextExpression(); {
		found := parseStatement(doc, p.Expression(), table)
		s := &found[0]
		s.inline, s.start, s.end = false, lineStart(doc, s.start), lineEnd(doc, s.end)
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
		all, floor = append(all, found...), s.end
	}
	return all
}

// parseStatement returns n, followed by the statements inside its braces.
func parseStatement(doc string, n *unstable.Node, table []string) []statement {
	s := statement{header: n.Kind != unstable.KeyValue, inline: true}
	if !s.header {
		s.key, s.table = slices.Clone(table), len(table)
	}
	for parts := n.Key(); parts.Next(); {
		part := parts.Node()
		s.key, s.start, s.end = append(s.key, string(part.Data)), int(part.Raw.Offset), int(part.Raw.Offset+part.Raw.Length)
	}
	if s.header {
		s.table = len(s.key)
		return []statement{s}
	}
	s.value, s.valueEnd = len(doc)-len(strings.TrimLeft(doc[s.end:], " \t=")), int(n.Raw.Offset+n.Raw.Length)
	s.start, s.end = int(n.Raw.Offset), s.valueEnd
	all := []statement{s}
	if n.Value().Kind == unstable.InlineTable {
		for members := n.Value().Children(); members.Next(); {
			all = append(all, parseStatement(doc, members.Node(), s.key)...)
		}
	}
	return all
}

// tomlFile edits TOML.
type tomlFile struct{ *File }

func (f tomlFile) set(key []string, v rawjson.Value) {
	for _, s := range statements(f.Text) {
		if !s.header && slices.Equal(s.key, key) {
			f.splice(s.value, s.valueEnd, tomlValue(v))
			return
		}
	}
	f.remove(key)
	parent, all := key[:len(key)-1], statements(f.Text)
	line := func(table int) string { return tomlPath(key[table:]) + " = " + tomlValue(v) }
	for _, s := range slices.Backward(all) {
		if s.header || len(s.key) > len(parent) || !slices.Equal(s.key, key[:len(s.key)]) {
			continue
		}
		if strings.Trim(f.Text[s.value:s.valueEnd], "{ \t}") == "" {
			f.splice(s.value+1, s.value+1, line(len(s.key)))
		} else {
			f.splice(s.value+1, s.value+1, " "+line(len(s.key))+",")
		}
		return
	}
	// People give a server a header of its own, and write what is inside it inline.
	if v.Kind() == '{' && len(key) <= 2 {
		f.Append(tomlTable("["+tomlPath(key)+"]", rawjson.AsObject(v)))
		return
	}
	for _, s := range slices.Backward(all) {
		if !s.inline && s.under(parent) && s.table <= len(parent) {
			f.insertLine(s.end, indentAt(f.Text, max(s.start, s.value))+line(s.table))
			return
		}
	}
	if len(parent) == 0 {
		f.splice(0, 0, line(0)+"\n")
		return
	}
	f.Append("[" + tomlPath(parent) + "]\n" + line(len(parent)) + "\n")
}

func (f tomlFile) insertLine(at int, line string) {
	if strings.HasSuffix(f.Text[:at], "\n") {
		f.splice(at, at, line+"\n")
	} else {
		f.splice(at, at, "\n"+line)
	}
}

func (f tomlFile) remove(key []string) {
	for {
		all := spans(f.Text, key)
		if len(all) == 0 {
			return
		}
		s := all[len(all)-1]
		if !s.inline {
			f.cutLines(s.start, s.end, s.header)
			continue
		}
		before, after := strings.TrimRight(f.Text[:s.start], " \t"), strings.TrimLeft(f.Text[s.end:], " \t")
		if strings.HasPrefix(after, ",") {
			f.splice(len(before), len(f.Text)-len(after)+1, "")
		} else {
			f.splice(len(strings.TrimSuffix(before, ",")), s.end, "")
		}
	}
}

// spans returns the statements under key, each stretched over those that belong to it.
func spans(doc string, key []string) []statement {
	var all []statement
	for _, s := range statements(doc) {
		switch {
		case !s.under(key):
		case !s.header && s.table >= len(key):
			all[len(all)-1].end = max(all[len(all)-1].end, s.end)
		default:
			all = append(all, s)
		}
	}
	return all
}

func (f tomlFile) copyFrom(other string, key []string) {
	for _, s := range spans(other, key) {
		if s.header {
			f.Append(strings.TrimRight(other[s.start:s.end], "\r\n") + "\n")
		}
	}
}
