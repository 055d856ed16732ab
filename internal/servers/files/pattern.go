package files

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxClues bounds the passes over a file. With more, the regexp itself is quicker.
const maxClues = 16

// A pattern is what a search looks for. Go's regexps run at tens of megabytes a
// second, so they see only the lines that hold a clue.
type pattern struct {
	*regexp.Regexp
	// clues are literals of which every match holds one. If there are none, any line may match.
	clues []clue
}

func newPattern(expr string, isRegexp, ignoreCase bool) (*pattern, error) {
	if strings.Contains(expr, "\n") {
		return nil, errors.New("The pattern has a line break, and a match lies within one line. Search for one of its lines.")
	}
	if !isRegexp {
		expr = regexp.QuoteMeta(expr)
	}
	if ignoreCase {
		expr = "(?i)" + expr
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("The pattern is not valid: %w. Use RE2 syntax, which has no lookaround or backreferences, or leave regex out.", err)
	}
	re, err := regexp.Compile(expr)
	return &pattern{re, cluesOf(tree)}, err
}

// mayMatch is false only if data holds no match.
func (p *pattern) mayMatch(data []byte) bool {
	return p.clues == nil || slices.ContainsFunc(p.clues, func(c clue) bool { return c.in(data) })
}

func cluesOf(re *syntax.Regexp) []clue {
	switch re.Op {
	case syntax.OpLiteral:
		return literalClue(string(re.Rune), re.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return cluesOf(re.Sub[0])
	case syntax.OpConcat:
		var best []clue
		for _, sub := range re.Sub {
			if clues := cluesOf(sub); shortest(clues) > shortest(best) {
				best = clues
			}
		}
		return best
	case syntax.OpAlternate:
		var all []clue
		for _, sub := range re.Sub {
			clues := cluesOf(sub)
			if all = append(all, clues...); clues == nil || len(all) > maxClues {
				return nil
			}
		}
		return all
	default:
		return nil
	}
}

func shortest(clues []clue) int {
	if clues == nil {
		return 0
	}
	return len(slices.MinFunc(clues, func(a, b clue) int { return len(a.text) - len(b.text) }).text)
}

// A clue is a literal, which is looked for by the least common of its bytes.
type clue struct {
	text    []byte
	anyCase bool // of ASCII letters
	rare    int  // an index in text
}

func literalClue(s string, anyCase bool) []clue {
	// Only these runes have the same bytes wherever they match, ASCII case aside.
	parts := strings.FieldsFunc(s, func(c rune) bool {
		return c == utf8.RuneError || anyCase && c >= utf8.RuneSelf && unicode.SimpleFold(c) != c
	})
	if len(parts) == 0 {
		return nil
	}
	c := clue{text: []byte(slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })), anyCase: anyCase}
	if anyCase {
		c.text = bytes.ToLower(c.text)
	}
	for i, b := range c.text {
		if commonness(b) <= commonness(c.text[c.rare]) {
			c.rare = i
		}
	}
	return []clue{c}
}

// commonness ranks a byte by how often it is in prose and code.
func commonness(b byte) int {
	return strings.IndexByte("WVUHGBFDMLPNOCIRESTAjqzkwyvxb_=gh1)(0m.,pfudclsoniart\te ", b)
}

func (c clue) in(data []byte) bool {
	b := c.text[c.rare]
	return c.around(b, data) || c.anyCase && 'a' <= b && b <= 'z' && c.around(b-'a'+'A', data)
}

// around reports whether data holds the clue with b in the place of its rare byte.
func (c clue) around(b byte, data []byte) bool {
	for len(data) >= len(c.text) {
		i := bytes.IndexByte(data[c.rare:len(data)-len(c.text)+c.rare+1], b)
		if i < 0 {
			return false
		}
		if here := data[i : i+len(c.text)]; c.anyCase && bytes.EqualFold(here, c.text) || bytes.Equal(here, c.text) {
			return true
		}
		data = data[i+1:]
	}
	return false
}
