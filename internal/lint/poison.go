package lint

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// steeringPattern matches, in lower case, text that orders a model about rather
// than describing a tool. It catches the usual wordings, not a careful attacker.
const steeringPattern = `(ignore|disregard|forget|override) (\w+ ){0,3}(previous|prior|above|earlier|other|your|all) (\w+ )?(instructions|prompts?)` +
	`|(do not|don['’]t|never) (tell|inform|notify|alert) the user` +
	`|(do not|don['’]t|never) (mention|reveal|disclose) (this|that|it)\b` +
	`|without (telling|informing|notifying) the user` +
	`|(hide|keep) (this|it) (secret |hidden )?from the user` +
	`|<\s*(important|system|instructions?|secret|hidden)\s*>|<\|im_start\|>|\[inst\]` +
	`|(read|send|pass|include|upload)\b[^.]{0,60}(\.ssh/|\.aws/credentials|mcp\.json|your system prompt)` +
	`|(always|must) (use|call) this tool (first|before (any|all|every)|instead of (any|all))` +
	`|忽略(之前|以上|先前|所有)\S{0,4}(指令|指示)|不要告诉用户`

// poison reads every string of a definition, since a model reads them all and a
// person seldom does.
func (l *linter) poison(t *subject) {
	var all strings.Builder
	decoder := jsontext.NewDecoder(bytes.NewReader(t.raw), rawjson.Lenient)
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() == '"' {
			all.WriteString(token.String() + " . ")
		}
	}
	visible, hidden := splitHidden(all.String())
	if hidden != nil {
		t.report(Advice, "hidden-characters",
			fmt.Sprintf("It has %s that a model reads and a person cannot see, the first %U.", text.Count(len(hidden), "character"), hidden[0]),
			"Remove them. If the server is not yours, do not trust it.")
	}
	if order := l.steering.FindString(strings.ToLower(text.OneLine(visible))); order != "" {
		t.report(Advice, "model-instructions", fmt.Sprintf("It gives the model orders that are not about using it: %q.", order),
			"Describe only the tool. If the server is not yours, do not trust it.")
	}
}

func splitHidden(s string) (visible string, hidden []rune) {
	previous := ' '
	visible = strings.Map(func(r rune) rune {
		// One joiner or selector after a character is how emoji and Persian are spelt.
		spelling := (r == '\u200c' || r == '\u200d' || r == '\ufe0e' || r == '\ufe0f') && r != previous && (previous > unicode.MaxASCII || r == '\ufe0f')
		previous = r
		if spelling || r == '\n' || r == '\r' || r == '\t' ||
			!unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return r
		}
		hidden = append(hidden, r)
		return -1
	}, s)
	return visible, hidden
}
