package edit

import (
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// tomlTable writes a header and the members under it.
func tomlTable(header string, members rawjson.Object) string {
	return strings.Join(append([]string{header}, tomlMembers(members)...), "\n") + "\n"
}

func tomlMembers(members rawjson.Object) []string {
	var lines []string
	for _, m := range members {
		lines = append(lines, tomlKey(m.Name)+" = "+tomlValue(m.Value))
	}
	return lines
}

func tomlPath(key []string) string {
	names := make([]string, len(key))
	for i, name := range key {
		names[i] = tomlKey(name)
	}
	return strings.Join(names, ".")
}

func tomlKey(name string) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	if name != "" && strings.Trim(name, bare) == "" {
		return name
	}
	return tomlValue(rawjson.Quote(name))
}

// tomlValue writes a JSON value inline. Strings get the double quotes that
// tutorials use, where go-toml would write single ones.
func tomlValue(v rawjson.Value) string {
	switch v.Kind() {
	case '{':
		if len(rawjson.AsObject(v)) == 0 {
			return "{}"
		}
		return "{ " + strings.Join(tomlMembers(rawjson.AsObject(v)), ", ") + " }"
	case '[':
		var items []string
		for _, item := range rawjson.AsArray(v) {
			items = append(items, tomlValue(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case '"':
		return strings.ReplaceAll(string(rawjson.Quote(rawjson.Unquote(v))), "\x7f", `\u007f`)
	}
	return string(v)
}
