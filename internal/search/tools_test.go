package search_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/search"
)

func TestToolIndex(t *testing.T) {
	index := search.NewToolIndex(rawjson.AsArray(rawjson.Value(`[
		{"name":"remove_directory"},
		{"name":"delete_folder"},
		{"name":"quote","description":"Cryptocurrency rates."},
		{"name":"paint","inputSchema":{"properties":{"coats":{"items":{"anyOf":[{"enum":["magenta"]}]}}}}},
		{"name":"note_pin"},
		{"name":"pin_note"},
		{"name":"help"},
		7]`)))
	for request, want := range map[string][]int{
		"delete a folder":    {1, 0},
		"remove a directory": {0, 1},
		"crypto":             {2},
		"painters":           {3},
		"magenta":            {3},
		"pin_note":           {5, 4},
		"help me to paint":   {3, 6},
		"zebra":              nil,
	} {
		if got := docs(index.Search(request, 5, nil)); !slices.Equal(got, want) {
			t.Errorf("Search(%q) = %v, want %v", request, got, want)
		}
	}
	if got := docs(index.Search("pin_note", 5, func(doc int) bool { return doc != 5 })); !slices.Equal(got, []int{4}) {
		t.Errorf("an exact name that is not kept gives %v", got)
	}
}

// BenchmarkTools compares a search with the parsing of the same tools' JSON.
func BenchmarkTools(b *testing.B) {
	known := strings.Fields("get list create file user search data name id update delete page query path issue message")
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 4, 20000)
	words := func(n int, sep string) string {
		out := make([]string, n)
		for i := range out {
			if k := int(zipf.Uint64()); k < len(known) {
				out[i] = known[k]
			} else {
				out[i] = string([]byte{'a' + byte(k%26), 'o', 'a' + byte(k/26%26), 'r', 'a' + byte(k/676%26), 'k'})
			}
		}
		return strings.Join(out, sep)
	}
	for _, n := range []int{1000, 10000} {
		tools := make([]rawjson.Value, n)
		for i := range tools {
			argument := func() string {
				return fmt.Sprintf(`%q:{"type":"string","description":%q}`, words(2, "_"), words(10, " "))
			}
			tools[i] = fmt.Appendf(nil, `{"name":%q,"description":%q,"inputSchema":{"type":"object","properties":{%s,%s,%s}}}`,
				words(3, "_"), words(30, " "), argument(), argument(), argument())
		}
		list, index, request := rawjson.Array(tools...), search.NewToolIndex(tools), "find the user's file "+words(12, " ")
		b.Run(fmt.Sprint("parse/", n), func(b *testing.B) {
			for b.Loop() {
				if err := json.Unmarshal(list, new(any)); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint("index/", n), func(b *testing.B) {
			for b.Loop() {
				search.NewToolIndex(tools)
			}
		})
		b.Run(fmt.Sprint("search/", n), func(b *testing.B) {
			for b.Loop() {
				index.Search(request, 5, nil)
			}
		})
	}
}
