package secret

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// Mask stands where a secret was.
const Mask = "[masked by patchbay]"

// A secret shorter than this is masked only where it stands as a word, so that
// a password such as "pg" does not garble all other text.
const shortSecret = 8

// A Masker replaces secrets with [Mask]. It is safe for concurrent use.
type Masker struct {
	// spellings are the secrets as they are, and as JSON and URLs escape them, longest first.
	spellings []string
	// clues has for each secret a part that no encoder escapes. Data with no clue needs no work.
	clues [][]byte
}

// NewMasker returns a masker of the given secrets.
func NewMasker(secrets []string) *Masker {
	m := new(Masker)
	for _, s := range secrets {
		// Logs are masked line by line, so each long line of a key is a secret too.
		for line := range strings.Lines(s) {
			if line = strings.TrimSpace(line); len(line) >= 4*shortSecret && !strings.Contains(line, " ") {
				secrets = append(slices.Clip(secrets), line)
			}
		}
	}
	for _, s := range slices.Compact(slices.Sorted(slices.Values(secrets))) {
		if s == "" {
			continue
		}
		quoted := rawjson.Quote(s)
		m.spellings = append(m.spellings, s, string(quoted[1:len(quoted)-1]), url.QueryEscape(s), url.PathEscape(s))
		plain := append(strings.FieldsFunc(s, mayBeEscaped), "")
		m.clues = append(m.clues, []byte(slices.MaxFunc(plain, func(a, b string) int { return len(a) - len(b) })))
	}
	slices.Sort(m.spellings)
	m.spellings = slices.Compact(m.spellings)
	slices.SortStableFunc(m.spellings, func(a, b string) int { return len(b) - len(a) })
	return m
}

func mayBeEscaped(r rune) bool { return r >= utf8.RuneSelf || !inWord(r) && r != '-' && r != '.' }

func inWord(r rune) bool {
	return r < utf8.RuneSelf && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r))
}

// Text masks the secrets in s.
func (m *Masker) Text(s string) string {
	var spans [][2]int
	for _, spelling := range m.spellings {
		for from := 0; ; from++ {
			i := strings.Index(s[from:], spelling)
			if i < 0 {
				break
			}
			from += i
			end := from + len(spelling)
			if len(spelling) >= shortSecret || (from == 0 || !inWord(rune(s[from-1]))) && (end == len(s) || !inWord(rune(s[end]))) {
				spans = append(spans, [2]int{from, end})
			}
		}
	}
	if spans == nil {
		return s
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if span[0] >= done {
			out.WriteString(s[done:span[0]])
			out.WriteString(Mask)
		}
		done = max(done, span[1])
	}
	return out.String() + s[done:]
}

func (m *Masker) suspects(data []byte) bool {
	return slices.ContainsFunc(m.clues, func(clue []byte) bool { return bytes.Contains(data, clue) })
}

// Object masks the secrets in the values of o's members.
func (m *Masker) Object(o rawjson.Object) rawjson.Object {
	for _, member := range o {
		if m.suspects(member.Value) {
			masked := slices.Clone(o)
			for i := range masked {
				masked[i].Value = m.JSON(masked[i].Value)
			}
			return masked
		}
	}
	return o
}

// JSON masks the secrets in v, however they are escaped, and keeps every other byte.
func (m *Masker) JSON(v rawjson.Value) rawjson.Value {
	if !m.suspects(v) {
		return v
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(v), rawjson.Lenient)
	var out []byte
	var name string
	done := 0
	for {
		if kind := dec.PeekKind(); kind != '"' && kind != '0' {
			if _, err := dec.ReadToken(); err != nil {
				break
			}
			continue
		}
		token, err := dec.ReadValue()
		if err != nil {
			break
		}
		container, length := dec.StackIndex(dec.StackDepth())
		isName := container == '{' && length%2 == 1
		if isName {
			name = rawjson.Unquote(token)
		}
		if !m.suspects(token) {
			continue
		}
		plain := rawjson.Plain(token)
		structural := isName || name == "type" || token.Kind() == '0'
		if masked := m.Text(plain); masked != plain && (!structural || len(plain) >= shortSecret) {
			end := int(dec.InputOffset())
			out, done = rawjson.AppendQuote(append(out, v[done:end-len(token)]...), masked), end
		}
	}
	if out == nil {
		return v
	}
	return append(out, v[done:]...)
}
