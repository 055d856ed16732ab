package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// jsonFile edits JSON that may have comments and trailing commas.
type jsonFile struct{ *File }

// A place is the deepest object on the way to a key.
type place struct {
	root, object *hujson.Value
	members      []hujson.ObjectMember
	// index is the member that the key's next name leads to, or -1.
	index int
	// rest is the part of the key below that name.
	name string
	rest []string
}

func locate(doc string, key []string) place {
	root, _ := hujson.Parse([]byte(doc + "\n"))
	for object := &root; ; key = key[1:] {
		p := place{root: &root, object: object, members: object.Value.(*hujson.Object).Members, name: key[0], rest: key[1:]}
		p.index = slices.IndexFunc(p.members, func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == p.name })
		if p.index < 0 || len(p.rest) == 0 || p.members[p.index].Value.Value.Kind() != '{' {
			return p
		}
		object = &p.members[p.index].Value
	}
}

func (f jsonFile) set(key []string, v rawjson.Value) {
	if strings.TrimSpace(f.Text) == "" {
		f.splice(0, len(f.Text), "{}\n")
	}
	p := locate(f.Text, key)
	f.put(p, func(indent, step string, multiline bool) string {
		v := nest(p.rest, v).Clone()
		if multiline {
			_ = v.Format(jsontext.WithIndent(step), jsontext.WithIndentPrefix(indent))
		} else {
			_ = v.Format(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
		}
		return string(v)
	})
}

func (f jsonFile) copyFrom(other string, key []string) {
	if strings.TrimSpace(f.Text) == "" || strings.TrimSpace(other) == "" {
		return
	}
	if from, to := locate(other, key), locate(f.Text, key); from.index >= 0 && len(to.rest) == 0 {
		value := from.members[from.index].Value
		f.put(to, func(string, string, bool) string { return other[value.StartOffset:value.EndOffset] })
	}
}

// put writes a member in the layout of its neighbours.
func (f jsonFile) put(p place, value func(indent, step string, multiline bool) string) {
	step := "  "
	if top := p.root.Value.(*hujson.Object).Members; len(top) > 0 && startsLine(f.Text, top[0].Name.StartOffset) {
		step = cmp.Or(indentAt(f.Text, top[0].Name.StartOffset), step)
	}
	if p.index >= 0 {
		m := p.members[p.index]
		f.splice(m.Value.StartOffset, m.Value.EndOffset, value(indentAt(f.Text, m.Name.StartOffset), step, startsLine(f.Text, m.Name.StartOffset)))
		return
	}
	closing, outer := p.object.EndOffset-1, indentAt(f.Text, p.object.StartOffset)
	at := len(strings.TrimRight(f.Text[:closing], " \t\r\n"))
	lineBreak := strings.IndexAny(f.Text[at:closing], "\r\n")
	at += max(lineBreak, 0)
	indent, multiline := outer+step, lineBreak >= 0 || len(p.members) == 0
	before, after := " ", ""
	if len(p.members) > 0 {
		last := p.members[len(p.members)-1]
		if startsLine(f.Text, last.Name.StartOffset) {
			indent, multiline = indentAt(f.Text, last.Name.StartOffset), true
		}
		if last.Value.AfterExtra != nil { // hujson's mark of a trailing comma
			after = ","
		}
	} else if lineBreak < 0 {
		after = "\n" + outer
	}
	if multiline {
		before = "\n" + indent
	}
	f.splice(at, at, before+string(rawjson.Quote(p.name))+": "+value(indent, step, multiline)+after)
	if len(p.members) > 0 && after == "" {
		end := p.members[len(p.members)-1].Value.EndOffset
		f.splice(end, end, ",")
	}
}

func (f jsonFile) remove(key []string) {
	p := locate(f.Text, key)
	comma := func(i int) int { return p.members[i].Value.EndOffset + len(p.members[i].Value.AfterExtra) }
	m := p.members[p.index]
	start, end := m.Name.StartOffset, m.Value.EndOffset
	hasComma := f.Text[comma(p.index)] == ','
	if hasComma {
		f.splice(comma(p.index), comma(p.index)+1, "")
	}
	switch after := lineEnd(f.Text, end); {
	case !startsLine(f.Text, start):
		start = len(strings.TrimRight(f.Text[:start], " \t"))
	case strings.TrimSpace(f.Text[end:after]) == "":
		start, end = lineStart(f.Text, start), after
	}
	f.splice(start, end, "")
	if !hasComma && p.index > 0 {
		f.splice(comma(p.index-1), comma(p.index-1)+1, "")
	}
}

func startsLine(s string, offset int) bool {
	return lineStart(s, offset)+len(indentAt(s, offset)) == offset
}

// indentAt returns the white space that starts the line around offset.
func indentAt(s string, offset int) string {
	line := s[lineStart(s, offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
