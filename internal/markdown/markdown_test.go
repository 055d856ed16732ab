package markdown_test

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/markdown"
	"github.com/patchbay/patchbay/internal/term"
)

// shown returns what a terminal of 80 columns shows after the pieces, less its styles.
func shown(pieces ...string) string {
	var out strings.Builder
	s := markdown.NewStream(&out)
	for _, piece := range pieces {
		s.Add(piece)
	}
	s.End()
	var screen []string
	erase := regexp.MustCompile(`^\x1b\[(\d+)A\x1b\[J`)
	for line := range strings.Lines(regexp.MustCompile(`\x1b\[0[;\d]*m`).ReplaceAllString(out.String(), "")) {
		for m := erase.FindStringSubmatch(line); m != nil; m = erase.FindStringSubmatch(line) {
			up, _ := strconv.Atoi(m[1])
			screen, line = screen[:max(0, len(screen)-up)], line[len(m[0]):]
		}
		screen = append(screen, line)
	}
	return strings.Join(screen, "")
}

const sample = "# Title\n\nSome **bold**, `a_b*c*` and [a link](https://x.test) &amp; <T>.\nNext line.\n\n" +
	"1. one\n   - inner\n\n2. two\n\n> quoted\n\n```go\nif a {\n\n\tb()\n}\n```\n\n| 名称 | n |\n|---|--:|\n| a | 100 |\n| 汉字汉 | 2 |\n\nThe end."

const laidOut = `Title

Some bold, a_b*c* and a link (https://x.test) & <T>.
Next line.

1. one
   • inner
2. two

│ quoted

if a {

	b()
}

名称      n
───────────
a       100
汉字汉    2

The end.
`

func TestLayoutDoesNotDependOnHowTextArrives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var pieces []string
		for rest := []rune(sample); len(rest) > 0; {
			n := min(len(rest), rapid.IntRange(1, 300).Draw(t, "n"))
			pieces, rest = append(pieces, string(rest[:n])), rest[n:]
		}
		if got := shown(pieces...); got != laidOut {
			t.Fatalf("got\n%s", got)
		}
	})
}

func TestWrapping(t *testing.T) {
	for _, source := range []string{strings.Repeat("word ", 50), strings.Repeat("汉字汉，", 40), "|a|b|\n|-|-|\n|" + strings.Repeat("word ", 50) + "|x|"} {
		got := shown(source)
		for line := range strings.Lines(got) {
			if term.Width(line) > 80 || strings.HasPrefix(line, "，") {
				t.Errorf("this line is badly broken: %s", line)
			}
		}
		if strings.Count(got, "word") != strings.Count(source, "word") || strings.Count(got, "字") != strings.Count(source, "字") {
			t.Errorf("text was lost:\n%s", got)
		}
	}
}

func FuzzNoControlCodeGetsThrough(f *testing.F) {
	f.Add(sample)
	f.Add("\x1b]0;title\a &#27;[2J `\x1b[H` [a](\u009b2J) <b \x1b>\n\n    \x1b[2J\r\n\n<div>\x1b</div>\u202e")
	f.Fuzz(func(t *testing.T, source string) {
		if got := shown(source); got != term.Safe(got) {
			t.Errorf("%q got through", got)
		}
	})
}

func BenchmarkStream(b *testing.B) {
	for _, lines := range []int{200, 2000} {
		b.Run(strconv.Itoa(lines), func(b *testing.B) {
			for b.Loop() {
				s := markdown.NewStream(io.Discard)
				s.Add("```\n")
				for range lines {
					for piece := range strings.SplitAfterSeq("total += price(item, count) // with tax\n", " ") {
						s.Add(piece)
					}
				}
				s.End()
			}
		})
	}
}
