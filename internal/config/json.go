package config

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// serverTables are the names under which hosts keep their servers.
var serverTables = []string{"mcpServers", "servers", "context_servers", "mcp", "mcp_servers"}

// jsonAliases gives Patchbay's name for the keys that hosts spell another way.
var jsonAliases = map[string]string{
	"headers": "http_headers", "httpUrl": "url", "serverUrl": "url", "environment": "env",
	"includeTools": "enabled_tools", "excludeTools": "disabled_tools", "disabledTools": "disabled_tools",
}

// readJSON takes a host's servers, and nothing else of its settings.
func (d *document) readJSON(cfg *Config) (rawjson.Object, error) {
	cfg.Foreign = true
	syntax, err := hujson.Parse(append(bytes.Clone(d.data), '\n'))
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		_, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		return nil, d.errorAtLine(line, column, cause)
	}
	standard := syntax.Clone()
	standard.Standardize()
	top := rawjson.AsObject(standard.Pack())
	i := slices.IndexFunc(serverTables, top.Has)
	if i < 0 {
		cause := `there are no servers in it. Put them under "mcpServers"`
		for _, m := range top {
			if text.Misspelt(m.Name, serverTables[:1]) != "" {
				cause = fmt.Sprintf(`unknown key %q. Did you mean "mcpServers"?`, m.Name)
			}
		}
		return nil, &Error{File: d.file, Cause: cause}
	}
	d.offset = func(key jsontext.Pointer) int {
		if found := syntax.Find(strings.Replace(string(key), "mcp_servers", serverTables[i], 1)); found != nil {
			return found.StartOffset
		}
		return -1
	}
	servers := top.Object(serverTables[i])
	if servers == nil {
		return nil, d.errorAt("/mcp_servers", "%q must be an object, with each server under its name", serverTables[i])
	}
	for j, m := range servers {
		if entry := rawjson.AsObject(m.Value); entry != nil {
			servers[j].Value = translate(entry).Value()
		}
	}
	return rawjson.Object{}.With("mcp_servers", servers.Value()), nil
}

// translate rewrites one host's server entry in Patchbay's keys.
func translate(entry rawjson.Object) rawjson.Object {
	out := rawjson.Object{}
	for _, m := range entry {
		switch words := rawjson.AsArray(m.Value); {
		case m.Value.Kind() == 'n', m.Name == "sandbox": // a host's sandbox is its own affair
		case jsonAliases[m.Name] != "":
			out = out.With(jsonAliases[m.Name], m.Value)
		case m.Name == "disabled":
			if m.Value.Kind() == 't' {
				out = out.With("enabled", rawjson.Value("false"))
			}
		case m.Name == "command" && len(words) > 0:
			out = out.With("command", words[0]).With("args", rawjson.Array(words[1:]...))
		default:
			out = out.With(m.Name, m.Value)
		}
	}
	return out
}
