package schema

import (
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A sieve passes plainly valid values in one scan that allocates nothing, far
// faster than the validator. It knows only the common keywords and
// never condemns a value: what it does not pass goes on to the validator.
// A nil sieve passes any JSON.
type sieve struct {
	kinds    string // the kinds that may pass
	whole    bool   // a number must be an integer
	branches []*sieve
	choices  []rawjson.Value
	pattern  *regexp.Regexp

	number, length, count span // of a number, a string and an array

	items, extra *sieve
	properties   map[string]field
	required     uint64 // the bits of the required fields
}

type field struct {
	sieve *sieve
	bit   uint64
}

type span struct{ low, high float64 }

func (s span) has(x float64) bool { return s.low <= x && x <= s.high }

const (
	allKinds = `"0tfn[{`
	// annotations are the keywords that put no demand on a value.
	annotations = " $comment $defs $schema default definitions deprecated description example examples format nullable readOnly title writeOnly "
)

// sieves makes one sieve for each node, so that a recursive schema ends.
type sieves map[*node]*sieve

func (made sieves) of(n *node) *sieve {
	if s, ok := made[n]; ok || n == nil {
		return s
	}
	open := span{math.Inf(-1), math.Inf(1)}
	s := &sieve{kinds: allKinds, number: open, length: open, count: open, properties: map[string]field{}}
	made[n] = s
	demands := slices.DeleteFunc(slices.Clone(n.raw), func(m rawjson.Member) bool {
		return strings.Contains(annotations, " "+m.Name+" ") || strings.HasPrefix(m.Name, "x-")
	})
	known := n.raw != nil // a $ref may lead to a boolean
	for i, m := range demands {
		known = known && demands[:i].Get(m.Name) == nil && made.read(s, n, m)
	}
	if !known || s.branches != nil && len(demands) > 1 {
		*s = sieve{}
	}
	return s
}

// sub returns the sieve for a subschema, which has no node if it is a boolean.
func (made sieves) sub(n *node, raw rawjson.Value) *sieve {
	if n == nil && raw.Kind() != 't' {
		return new(sieve)
	}
	return made.of(n)
}

// read adds one keyword of n to s, and reports whether it knew how.
func (made sieves) read(s *sieve, n *node, keyword rawjson.Member) bool {
	switch keyword.Name {
	case "type":
		s.kinds, s.whole = kindsOf(n.typeNames), !slices.Contains(n.typeNames, "number")
	case "enum":
		s.choices = rawjson.AsArray(keyword.Value)
		return n.raw.Get("const") == nil
	case "const":
		s.choices = []rawjson.Value{keyword.Value}
	case "pattern":
		s.pattern, _ = regexp.Compile(rawjson.Unquote(keyword.Value))
	case "$ref":
		s.branches = []*sieve{made.sub(n.all[0], nil)}
	case "anyOf":
		for _, branch := range n.any {
			s.branches = append(s.branches, made.sub(branch, nil))
		}
		return s.branches != nil
	case "items":
		s.items = made.sub(n.items, keyword.Value)
	case "additionalProperties":
		s.extra = made.sub(n.extra, keyword.Value)
	case "properties":
		for _, m := range rawjson.AsObject(keyword.Value) {
			s.properties[m.Name] = field{made.sub(n.properties[m.Name], m.Value), s.properties[m.Name].bit}
		}
	case "required":
		for _, name := range n.required {
			if _, declared := n.properties[name]; !declared || s.required == math.MaxUint64 {
				return false
			}
			f := field{s.properties[name].sieve, 1 << bits.Len64(s.required)}
			s.properties[name], s.required = f, s.required|f.bit
		}
	default:
		return s.bound(keyword)
	}
	return true
}

func (s *sieve) bound(keyword rawjson.Member) bool {
	x, err := strconv.ParseFloat(string(keyword.Value), 64)
	switch keyword.Name {
	case "minimum":
		s.number.low = max(s.number.low, x)
	case "maximum":
		s.number.high = min(s.number.high, x)
	case "exclusiveMinimum":
		s.number.low = max(s.number.low, math.Nextafter(x, math.Inf(1)))
	case "exclusiveMaximum":
		s.number.high = min(s.number.high, math.Nextafter(x, math.Inf(-1)))
	case "minLength":
		s.length.low = x
	case "maxLength":
		s.length.high = x
	case "minItems":
		s.count.low = x
	case "maxItems":
		s.count.high = x
	default:
		return false
	}
	return err == nil
}

func kindsOf(types []string) (kinds string) {
	for _, name := range types {
		kinds += map[string]string{"string": `"`, "number": "0", "integer": "0", "boolean": "tf", "null": "n", "array": "[", "object": "{"}[name]
	}
	return kinds
}
