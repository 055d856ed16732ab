package dialect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

const (
	maxDepth   = 40       // schemas nested deeper are left open
	maxInlined = 64 << 10 // bytes that the references of one schema may add
)

// A walk rewrites one schema and notes each fault that it mends.
type walk struct {
	dialect Dialect
	doc     rawjson.Value
	faults  []Fault

	at     jsontext.Pointer
	depth  int
	open   []string // the references being inlined
	budget int
}

// refuses reports whether any of the providers is in the dialect, and if so notes the fault.
func (w *walk) refuses(by Dialect, problem, fix string) bool {
	if by &= w.dialect; by != 0 {
		w.faults = append(w.faults, Fault{By: by, Path: string(w.at), Problem: problem, Fix: fix})
	}
	return by != 0
}

// schema rewrites v and all that it holds.
func (w *walk) schema(v rawjson.Value) rawjson.Object {
	o := rawjson.AsObject(v)
	if o == nil && v.Kind() != 't' && v.Kind() != 'f' {
		w.refuses(All, "this is not a schema", `Write an object, such as {"type": "string"}`)
	}
	if o == nil || w.depth > maxDepth {
		return rawjson.Object{}
	}
	defer func(open int) { w.depth, w.open = w.depth-1, w.open[:open] }(len(w.open))
	w.depth++
	o = w.mend(w.inline(o, w.inlinesAll() || w.depth == 1))
	if w.inlinesAll() {
		o = o.Without("$defs", "definitions")
	}
	o = w.children(o)
	if w.dialect.has(Gemini) {
		o = openAPI(o)
	}
	return o
}

func (w *walk) mend(o rawjson.Object) rawjson.Object {
	return w.grammar(w.items(w.types(w.keywords(o))))
}

func (w *walk) children(o rawjson.Object) rawjson.Object {
	at := w.at
	defer func() { w.at = at }()
	out := slices.Clone(o)
	for i, m := range o {
		w.at = at.AppendToken(m.Name)
		here := w.at
		switch m.Name {
		case "items", "not", "if", "then", "else", "contains", "propertyNames", "additionalProperties":
			if m.Name != "additionalProperties" || m.Value.Kind() != 't' && m.Value.Kind() != 'f' {
				out[i].Value = w.schema(m.Value).Value()
			}
		case "allOf", "anyOf", "oneOf", "prefixItems":
			list := rawjson.AsArray(m.Value)
			for j := range list {
				w.at = here.AppendToken(strconv.Itoa(j))
				list[j] = w.schema(list[j]).Value()
			}
			out[i].Value = rawjson.Array(list...)
		case "properties", "patternProperties", "$defs", "definitions":
			named := rawjson.AsObject(m.Value)
			for j := range named {
				w.at = here.AppendToken(named[j].Name)
				named[j].Value = w.schema(named[j].Value).Value()
			}
			out[i].Value = named.Value()
		}
	}
	return out
}

// inlinesAll reports whether references are best avoided: Gemini's OpenAPI
// subset has none, and local models see a schema through a template that drops them.
func (w *walk) inlinesAll() bool { return w.dialect.has(Gemini | LlamaCpp) }

// inline replaces o's $ref with its target, and leaves that reference open.
// Unless forced, it keeps one to a named definition, which no rewrite moves.
func (w *walk) inline(o rawjson.Object, force bool) rawjson.Object {
	for o.Get("$ref") != nil {
		ref := o.Text("$ref")
		target := w.resolve(ref)
		named := (strings.HasPrefix(ref, "#/$defs/") || strings.HasPrefix(ref, "#/definitions/")) && strings.Count(ref, "/") == 2
		switch {
		case target == nil:
			w.refuses(All, fmt.Sprintf("$ref %q leads to nothing inside this schema", ref), "Put the definition under $defs")
		case named && !force:
			return o
		case slices.Contains(w.open, ref) || target.Size() > w.budget || len(w.open) > maxDepth:
			target = slices.DeleteFunc(target, func(m rawjson.Member) bool { return m.Name != "type" && m.Name != "description" })
			if target.Text("type") == "array" {
				target = target.With("items", rawjson.Value("{}"))
			}
			o = note(merge(o, target), "It has the shape of "+ref+".")
		default:
			w.open, w.budget = append(w.open, ref), w.budget-target.Size()
		}
		o = merge(o.Without("$ref"), target)
	}
	return o
}

func (w *walk) resolve(ref string) rawjson.Object {
	pointer, local := strings.CutPrefix(ref, "#")
	if !local || !jsontext.Pointer(pointer).IsValid() {
		return nil
	}
	target := w.doc
	for token := range jsontext.Pointer(pointer).Tokens() {
		list := rawjson.AsArray(target)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(list) {
			target = list[i]
		} else {
			target = rawjson.AsObject(target).Get(token)
		}
	}
	if target.Kind() == 't' {
		return rawjson.Object{}
	}
	return rawjson.AsObject(target)
}

// merge returns o and those members of more that o lacks.
func merge(o, more rawjson.Object) rawjson.Object {
	have := make(map[string]bool, len(o))
	for _, m := range o {
		have[m.Name] = true
	}
	out := append(rawjson.Object{}, o...)
	for _, m := range more {
		if !have[m.Name] {
			out = append(out, m)
		}
	}
	return out
}

// note tells the model in words what the schema can no longer say.
func note(o rawjson.Object, sentence string) rawjson.Object {
	return o.WithText("description", strings.TrimSpace(o.Text("description")+" "+sentence))
}

// demote moves a keyword into the description.
func demote(o rawjson.Object, keyword string) rawjson.Object {
	return note(o.Without(keyword), "("+keyword+": "+rawjson.Plain(o.Get(keyword))+")")
}
