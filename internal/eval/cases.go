package eval

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

const caseForm = `Write one case on each line, as {"query": "What is the weather in Oslo?", "tools": ["get_forecast"]}`

// A Case is a request, and the tools that are each a right choice for it.
type Case struct {
	Query string   `json:"query"`
	Tools []string `json:"tools"`
}

// ParseCases reads JSON Lines. A case that names a tool not in known is an
// error, since it would count against the descriptions for a slip of the label.
func ParseCases(data []byte, known []string) ([]Case, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	known = slices.Sorted(slices.Values(known))
	var cases []Case
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		c, err := parseCase(line, known)
		if err != nil {
			return nil, fmt.Errorf("line %d %w", i+1, err)
		}
		cases = append(cases, c)
	}
	if cases == nil {
		return nil, errors.New("there are no cases. " + caseForm)
	}
	return cases, nil
}

func parseCase(line []byte, known []string) (Case, error) {
	o, err := rawjson.Parse(line)
	if err != nil {
		return Case{}, fmt.Errorf("cannot be read (%w). %s", err, caseForm)
	}
	c := Case{Query: o.Text("query")}
	if strings.TrimSpace(c.Query) == "" {
		return c, errors.New(`has no "query". ` + caseForm)
	}
	if rawjson.Decode(o.Get("tools"), &c.Tools) != nil || len(c.Tools) == 0 {
		return c, errors.New(`has no list of names under "tools". ` + caseForm)
	}
	for _, name := range c.Tools {
		if _, ok := slices.BinarySearch(known, name); !ok {
			return c, fmt.Errorf("names %q, which is not among the tools.%s", name, text.Suggest(name, known))
		}
	}
	return c, nil
}
