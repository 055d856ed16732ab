package eval_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/eval"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/model/modeltest"
	"github.com/patchbay/patchbay/internal/rawjson"
)

const line = `{"query":"rain?","tools":["forecast"],"note":1}`

func TestCasesAsEditorsSaveThem(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(line, ""), "\x00") + "\x00"
	for _, data := range []string{line, "\ufeff" + line + "\r\n \r\n", "\n" + line + "\n", utf16} {
		got, err := eval.ParseCases([]byte(data), []string{"tides", "forecast"})
		if want := []eval.Case{{Query: "rain?", Tools: []string{"forecast"}}}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", data, got, err)
		}
	}
}

func TestBadCasesNameTheirLine(t *testing.T) {
	for data, want := range map[string]string{
		"\n":                                "there are no cases",
		line + "\n\n{":                      "line 3 cannot be read",
		"[" + line + "]":                    "line 1 cannot be read",
		`{"Query":"a"}`:                     `line 1 has no "query"`,
		`{"query":"a","tools":"forecast"}`:  "has no list of names",
		`{"query":"a","tools":["forcast"]}`: "Did you mean forecast?",
	} {
		if _, err := eval.ParseCases([]byte(data), []string{"forecast"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
	}
}

func TestRun(t *testing.T) {
	var cases []eval.Case
	for _, query := range []string{"b x", "x x x x a", "x x x x x a", "", "down", "a"} {
		cases = append(cases, eval.Case{Query: query, Tools: []string{"a", "b"}})
	}
	down := errors.New("down")
	r, err := eval.Run(t.Context(), cases, func(_ context.Context, query string) ([]string, error) {
		if query == "down" {
			return nil, down
		}
		return strings.Fields(query), nil
	})
	if !errors.Is(err, down) || r.Cases != 4 || r.HitAt1 != 0.25 || r.HitAt5 != 0.5 || len(r.Misses) != 3 || r.Misses[0].Rank != 5 || r.Misses[1].Rank != 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestByModel(t *testing.T) {
	mock := modeltest.Start(t, "expect rain?\nholds Be brief.\noffers tides\ncall tides {}\ncall forecast {}")
	endpoint, err := model.Resolve(mock.Config(model.OpenAIChat), model.Choice{}, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	choose := eval.ByModel(model.New(endpoint), "Be brief.", func(context.Context, string) ([]rawjson.Value, error) {
		return rawjson.AsArray(rawjson.Value(`[{"name":"forecast"},{"name":"tides"}]`)), nil
	})
	if got, err := choose(t.Context(), "rain?"); err != nil || strings.Join(got, " ") != "tides forecast" {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzParseCases(f *testing.F) {
	f.Add([]byte(line))
	f.Fuzz(func(t *testing.T, data []byte) {
		if cases, err := eval.ParseCases(data, []string{"forecast"}); (err == nil) == (len(cases) == 0) {
			t.Fatalf("got %v, %v", cases, err)
		}
	})
}
