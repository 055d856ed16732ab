package dialect

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// ToolName returns the name under which the providers of d can be offered a tool.
func (d Dialect) ToolName(name string) string { return (&walk{dialect: d}).toolName(name) }

func (w *walk) toolName(name string) string {
	const fix = "Keep to 64 letters, digits, _ and -, starting with a letter"
	refused := false
	for _, rule := range []struct {
		by      Dialect
		broken  bool
		problem string
	}{
		{All, name == "", "the name is empty"},
		{OpenAI | Anthropic, !spelt(name, "_-"), "the name has characters other than letters, digits, _ and -"},
		{Gemini, !spelt(name, "_-.:"), "the name has characters other than letters, digits and _-.:"},
		{Gemini, strings.IndexAny(name, "0123456789-.:") == 0, "the name does not start with a letter or _"},
		{OpenAI, len(name) > 64, "the name is longer than 64 characters"},
		{Anthropic | Gemini, len(name) > 128, "the name is longer than 128 characters"},
	} {
		if rule.broken && w.refuses(rule.by, rule.problem, fix) {
			refused = true
		}
	}
	if refused {
		return respell(name)
	}
	return name
}

// argumentNames renames the root's properties that Anthropic refuses.
func (w *walk) argumentNames(root rawjson.Object) (rawjson.Object, map[string]string) {
	var renamed map[string]string
	properties, required := root.Object("properties"), rawjson.Strings(root.Get("required"))
	for i, p := range properties {
		if p.Name != "" && len(p.Name) <= 64 && spelt(p.Name, "_-.") ||
			!w.refuses(Anthropic, fmt.Sprintf("the argument name %q is not 1 to 64 letters, digits and _-.", p.Name), "Rename it") {
			continue
		}
		if renamed == nil {
			renamed = map[string]string{}
		}
		name := respell(p.Name)
		renamed[name] = p.Name
		properties[i] = rawjson.Member{Name: name, Value: note(rawjson.AsObject(p.Value), "Also called "+p.Name+".").Value()}
		if at := slices.Index(required, p.Name); at >= 0 {
			required[at] = name
			root = root.With("required", rawjson.Of(required))
		}
	}
	return root.With("properties", properties.Value()), renamed
}

func plain(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' }

// spelt reports whether name has only ASCII letters, digits and the extra characters.
func spelt(name, extra string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return !plain(r) && !strings.ContainsRune(extra, r) })
}

// respell makes a name that every provider takes. Its hash keeps apart names
// that differ only in what was replaced.
func respell(name string) string {
	words := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !plain(r) }), "_")
	if words == "" || words[0] <= '9' {
		words = "_" + words
	}
	return fmt.Sprintf("%.55s_%08x", words, crc32.ChecksumIEEE([]byte(name)))
}
