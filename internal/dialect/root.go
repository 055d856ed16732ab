package dialect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// root rewrites the whole schema into one plain object with properties.
func (w *walk) root() rawjson.Object {
	given := rawjson.AsObject(w.doc)
	if given.Text("type") != "object" {
		w.refuses(All, `the schema's root does not say "type": "object"`, "A tool's arguments are always an object")
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "enum", "not"} {
		by := OpenAI | Gemini
		if strings.HasSuffix(keyword, "Of") {
			by |= Anthropic
		}
		if given.Has(keyword) {
			w.refuses(by, "the schema's root has "+keyword, "List every argument under properties, and say in the description which go together")
		}
	}
	// References into the root read the document as given, so flatten first.
	root := w.flatten(given).Without("enum", "const", "not").WithText("type", "object")
	if root.Get("properties") == nil {
		if given.Text("type") == "object" {
			w.refuses(OpenAI, "the schema's root has no properties", `Write "properties": {} for a tool with no arguments`)
		}
		root = root.With("properties", rawjson.Value("{}"))
	}
	return w.schema(root.Value())
}

// flatten folds the branches of allOf, anyOf and oneOf into o's own properties.
func (w *walk) flatten(o rawjson.Object) rawjson.Object {
	defer func(open int) { w.depth, w.open = w.depth-1, w.open[:open] }(len(w.open))
	w.depth++
	o = w.inline(o, true)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		list := rawjson.AsArray(o.Get(keyword))
		if o = o.Without(keyword); len(list) == 0 || w.depth > maxDepth {
			continue
		}
		branches := make([]rawjson.Object, len(list))
		for i, branch := range list {
			branches[i] = w.flatten(rawjson.AsObject(branch))
		}
		o = fold(o, branches, keyword == "allOf")
	}
	return o
}

// fold adds the branches' properties to o. Unless all branches apply, it
// requires only what each of them does, and describes the choice.
func fold(o rawjson.Object, branches []rawjson.Object, all bool) rawjson.Object {
	var names, choices []string
	variants, needs := map[string][]rawjson.Value{}, map[string]int{}
	required := rawjson.Strings(o.Get("required"))
	for _, branch := range branches {
		for _, p := range branch.Object("properties") {
			if variants[p.Name] == nil {
				names = append(names, p.Name)
			}
			if !slices.ContainsFunc(variants[p.Name], func(v rawjson.Value) bool { return bytes.Equal(v, p.Value) }) {
				variants[p.Name] = append(variants[p.Name], p.Value)
			}
		}
		wanted := slices.Compact(slices.Sorted(slices.Values(rawjson.Strings(branch.Get("required")))))
		for _, name := range wanted {
			if needs[name]++; (all || needs[name] == len(branches)) && !slices.Contains(required, name) {
				required = append(required, name)
			}
		}
		choices = append(choices, "("+strings.Join(wanted, ", ")+")")
	}
	var added rawjson.Object
	for _, name := range names {
		value := variants[name][0]
		if len(variants[name]) > 1 {
			value = rawjson.Object{}.With("anyOf", rawjson.Array(variants[name]...)).Value()
		}
		added = append(added, rawjson.Member{Name: name, Value: value})
	}
	o = o.With("properties", merge(o.Object("properties"), added).Value())
	if len(required) > 0 {
		o = o.With("required", rawjson.Of(required))
	}
	if choices = slices.Compact(choices); !all && len(choices) > 1 {
		o = note(o, "Give one of these sets of arguments: "+strings.Join(choices, " or ")+".")
	}
	return o
}
