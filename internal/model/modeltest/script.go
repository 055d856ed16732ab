package modeltest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A step is one request that the script expects, and the reply to it.
type step struct {
	checks  []directive
	text    string
	echo    bool
	calls   []call
	fail    string
	cutoff  bool
	clipped bool
}

type directive struct{ verb, rest string }

type call struct{ id, name, arguments string }

func parse(script string) ([]step, error) {
	var steps []step
	open := false
	for line := range strings.Lines(script) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if verb == "" {
			open = false
			continue
		}
		if !open {
			steps, open = append(steps, step{}), true
		}
		if unquoted, err := strconv.Unquote(rest); err == nil {
			rest = unquoted
		}
		switch s := &steps[len(steps)-1]; verb {
		case "expect", "holds", "lacks", "offers", "hides", "tools", "images":
			s.checks = append(s.checks, directive{verb, rest})
		case "say":
			s.text += rest
		case "echo":
			s.echo = true
		case "call":
			name, arguments, _ := strings.Cut(rest, " ")
			s.calls = append(s.calls, call{name: name, arguments: arguments})
		case "truncate":
			s.cutoff = true
		case "clip":
			s.clipped = true
		case "fail":
			s.fail = rest
		default:
			return nil, fmt.Errorf("the model's script has an unknown line: %s", line)
		}
	}
	return steps, nil
}

// check says how req differs from what the step expects.
func (s step) check(req *Request) error {
	news, images := req.news()
	for _, d := range s.checks {
		offered := slices.Contains(req.Tools, d.rest)
		var ok bool
		got := fmt.Sprint(req.Tools)
		switch d.verb {
		case "expect":
			ok, got = strings.Contains(news, d.rest), news
		case "holds", "lacks":
			got = req.text()
			ok = strings.Contains(got, d.rest) == (d.verb == "holds")
		case "offers", "hides":
			ok = offered == (d.verb == "offers")
		case "tools":
			ok = strconv.Itoa(len(req.Tools)) == d.rest
		case "images":
			got = strconv.Itoa(images)
			ok = got == d.rest
		}
		if !ok {
			return fmt.Errorf("%q failed on: %.2000s", d.verb+" "+d.rest, got)
		}
	}
	return nil
}
