package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// An operation is one method of one path, as the description has it.
type operation struct {
	id, name     string // as the description spells it, and as a tool can
	method, path string
	fields       rawjson.Object
	shared       rawjson.Object // the path's fields, for all its methods
}

func (op *operation) reads() bool {
	return op.method == http.MethodGet || op.method == http.MethodHead || op.method == http.MethodOptions
}

// operations names them all, so that no name depends on which are chosen.
func (d *document) operations() ([]*operation, error) {
	var all []*operation
	taken := names{}
	for _, route := range d.root.Object("paths") {
		if !strings.HasPrefix(route.Name, "/") {
			continue
		}
		item, err := d.object(route.Value)
		if err != nil {
			return nil, fmt.Errorf("its path %s cannot be used: %w", route.Name, err)
		}
		for _, m := range item {
			if !slices.Contains([]string{"get", "head", "options", "post", "put", "patch", "delete"}, m.Name) {
				continue
			}
			op := &operation{method: strings.ToUpper(m.Name), path: route.Name, fields: rawjson.AsObject(m.Value), shared: item}
			op.name = taken.claim(cmp.Or(identifier(op.fields.Text("operationId"), "-"), identifier(m.Name+route.Name, "-")))
			op.id = cmp.Or(op.fields.Text("operationId"), op.name)
			all = append(all, op)
		}
	}
	return all, nil
}

// choose applies the filters. One that matches nothing is an error, since it is most likely a typo.
func choose(all []*operation, opts Options) ([]*operation, error) {
	chosen := map[*operation]bool{}
	filters := []struct {
		key      string
		patterns []string
		labels   func(*operation) []string
	}{
		{"tags", opts.Tags, func(op *operation) []string { return texts(op.fields.Get("tags")) }},
		{"operations", opts.Operations, func(op *operation) []string { return []string{op.id, op.name} }},
	}
	for _, filter := range filters {
		for _, pattern := range filter.patterns {
			var known []string
			matching, found := glob.Folded([]string{pattern}), false
			for _, op := range all {
				labels := filter.labels(op)
				if known = append(known, labels...); slices.ContainsFunc(labels, matching.Match) {
					chosen[op], found = true, true
				}
			}
			if !found {
				slices.Sort(known)
				return nil, fmt.Errorf("%q in its %s matches nothing in the description. Correct or remove it.%s", pattern, filter.key, text.Suggest(pattern, slices.Compact(known)))
			}
		}
	}
	if opts.Tags != nil || opts.Operations != nil {
		all = slices.DeleteFunc(all, func(op *operation) bool { return !chosen[op] })
	}
	if len(all) == 0 {
		return nil, errors.New("it has no operations. Check its spec, tags and operations")
	}
	if all = slices.DeleteFunc(all, func(op *operation) bool { return !op.reads() && !opts.Write }); len(all) == 0 {
		return nil, errors.New("all of its operations change things, and it is read-only. Set write = true to use them")
	}
	return all, nil
}

// identifier joins the runs of ASCII letters, digits, _ and the extra characters in s with _.
func identifier(s, extra string) string {
	const maxLength = 60 // providers take 64, and a clash adds a number
	return text.Head(strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		plain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
		return !plain && !strings.ContainsRune(extra, r)
	}), "_"), maxLength)
}

// names counts the claims to each name.
type names map[string]int

// claim returns name, with a number if it is taken.
func (taken names) claim(name string) string {
	if taken[name]++; taken[name] > 1 {
		return taken.claim(name + "_" + strconv.Itoa(taken[name]))
	}
	return name
}
