package search_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/search"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"list_open-issues.v2": "list open issues v 2 v2",
		"getHTTPStatus":       "get HTTP Status getHTTPStatus",
		"URLs":                "URLs",
		"查天气":                 "查 查天 天 天气 气",
		"ファイルを":               "ファ ァイ イル ルを",
		"ﾌｧｲﾙ ＡＰＩ":            "ファ ァイ イル API",
		"读PDF":                "读 PDF",
		"a\xffb":              "a b",
	} {
		if got := strings.Join(slices.Collect(search.Words(text)), " "); got != want {
			t.Errorf("Words(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTermsJoinSpellings(t *testing.T) {
	for a, b := range map[string]string{"Searching the FILES": "search file", "Café": "cafe", "created_issues": "creates an issue"} {
		if x, y := search.Terms(a), search.Terms(b); !slices.Equal(x, y) {
			t.Errorf("Terms(%q) = %q, but Terms(%q) = %q", a, x, b, y)
		}
	}
}

func docs(hits []search.Hit) (numbers []int) {
	for _, hit := range hits {
		numbers = append(numbers, hit.Doc)
	}
	return numbers
}

func TestSearch(t *testing.T) {
	index := search.NewIndex([]float64{3, 1}, slices.Values([][]string{
		{"Travel", "Claim the expenses of a trip."},
		{"Expenses", "Keep every receipt safe."},
		{"天气", "查询城市的天气预报"},
		{"GitHub", "ファイルを検索します"},
	}))
	for query, want := range map[string][]int{
		"expense":   {1, 0},
		"明天北京天气怎么样": {2},
		"ファイルの検索":   {3},
		"github":    {3},
		"the":       nil,
		"":          nil,
	} {
		if got := docs(index.Search(query, 5, nil)); !slices.Equal(got, want) {
			t.Errorf("Search(%q) = %v, want %v", query, got, want)
		}
	}
}

func TestLimitAndKeepOnlyFilterTheRanking(t *testing.T) {
	text := rapid.StringMatching(`((red|green|blue|cyan) ){0,5}`)
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOf(rapid.SliceOfN(text, 2, 2)).Draw(t, "docs")
		index := search.NewIndex([]float64{2, 1}, slices.Values(all))
		query, limit := text.Draw(t, "query"), rapid.IntRange(0, 4).Draw(t, "limit")
		want := slices.DeleteFunc(index.Search(query, len(all), nil), func(h search.Hit) bool { return h.Doc%3 == 0 })
		got := index.Search(query, limit, func(doc int) bool { return doc%3 != 0 })
		if want = want[:min(limit, len(want))]; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestNearestAndFuse(t *testing.T) {
	near := search.Nearest([][]float32{{0, 1}, {0.6, 0.8}, nil, {1, 0}}, []float32{1, 0}, 5, nil)
	if got := docs(near); !slices.Equal(got, []int{3, 1}) {
		t.Errorf("Nearest = %v", got)
	}
	if got := docs(search.Fuse(2, near, []search.Hit{{Doc: 2}, {Doc: 1}})); !slices.Equal(got, []int{1, 2}) {
		t.Errorf("Fuse = %v", got)
	}
}

func FuzzTerms(f *testing.F) {
	f.Add("getHTTPStatus2 查询天气 ファイル Café \xff")
	f.Fuzz(func(t *testing.T, text string) {
		terms := search.Terms(text)
		for _, term := range terms {
			if term == "" || !utf8.ValidString(term) {
				t.Fatalf("term %q", term)
			}
		}
		hits := search.NewIndex([]float64{1}, slices.Values([][]string{{text}})).Search(text, 1, nil)
		if (len(hits) == 1) != (len(terms) > 0) {
			t.Fatalf("a text with terms %q finds itself %d times", terms, len(hits))
		}
	})
}
