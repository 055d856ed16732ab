package config

import (
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Dialect says how a host's entries differ from Patchbay's tables.
type Dialect struct {
	// Table is the name of the host's table of servers.
	Table string
	// Variables are the forms that the host expands. Any other is plain text to it.
	Variables Forms
	// TimeoutUnit is the unit of an entry's "timeout", or 0 if the host ignores that key.
	TimeoutUnit time.Duration
	// Lenient reads ${…} as Patchbay does, even where the host would not.
	Lenient bool
}

// Forms is a set of ways to write a variable.
type Forms uint8

// The forms.
const (
	Braced Forms = 1 << iota // ${X} and ${X:-default}
	Bare                     // $X, and %X% on Windows
	Editor                   // ${env:X}, ${input:X}, ${file:PATH}, ${userHome} and the like
	Curly                    // {env:X} and {file:PATH}
)

// jsonAliases gives Patchbay's name for the keys that hosts spell another way.
var jsonAliases = map[string]string{
	"headers": "http_headers", "httpUrl": "url", "serverUrl": "url", "environment": "env",
	"includeTools": "enabled_tools", "excludeTools": "disabled_tools", "disabledTools": "disabled_tools",
}

// keys rewrites a JSON entry in Patchbay's keys.
func (dialect Dialect) keys(entry rawjson.Object) rawjson.Object {
	out := rawjson.Object{}
	for _, m := range entry {
		switch words := rawjson.AsArray(m.Value); {
		case m.Value.Kind() == 'n', m.Name == "sandbox": // a host's sandbox is its own affair
		case m.Name == "url" && entry.Has("httpUrl"):
		case jsonAliases[m.Name] != "":
			out = out.With(jsonAliases[m.Name], m.Value)
		case m.Name == "disabled":
			if rawjson.Plain(m.Value) == "true" {
				out = out.With("enabled", rawjson.Value("false"))
			}
		case m.Name == "enabled" && out.Has("enabled"):
		case m.Name == "command" && len(words) > 0:
			out = out.With("command", words[0]).With("args", rawjson.Array(words[1:]...))
		case m.Name == "command" && m.Value.Kind() == '{': // older Zed
			for _, inner := range dialect.keys(rawjson.AsObject(m.Value)) {
				out = out.With(strings.Replace(inner.Name, "path", "command", 1), inner.Value)
			}
		case m.Name == "oauth":
			out = withOAuth(out, rawjson.AsObject(m.Value))
		case m.Name == "timeout":
			if n, _ := strconv.ParseFloat(string(m.Value), 64); n > 0 && dialect.TimeoutUnit > 0 {
				out = out.With("tool_timeout_sec", rawjson.Of(min(n, 1e12)/float64(time.Second/dialect.TimeoutUnit)))
			}
		default:
			out = out.With(m.Name, m.Value)
		}
	}
	return out
}

// withOAuth adds to entry what Patchbay can use of a host's oauth value, which may also be a boolean.
func withOAuth(entry, given rawjson.Object) rawjson.Object {
	var table rawjson.Object
	for _, m := range given {
		switch name := strings.ToLower(strings.ReplaceAll(m.Name, "_", "")); {
		case m.Value.Kind() == 'n':
		case name == "scope", name == "scopes":
			entry = entry.With("scopes", m.Value)
		case oauthKeys[name] != "":
			table = table.With(oauthKeys[name], m.Value)
		}
	}
	if table == nil {
		return entry
	}
	return entry.With("oauth", table.Value())
}

// oauthKeys gives Patchbay's name for the keys of an oauth table, in lower case and without underscores.
var oauthKeys = map[string]string{
	"clientid": "client_id", "clientsecret": "client_secret", "clientmetadataurl": "client_metadata_url",
	"authorizationserverissuer": "authorization_server_issuer",
	"callbackurl":               "callback_url", "redirecturi": "callback_url", "callbackport": "callback_port",
}

var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$?\$\{[^}]*\}|\{(env|file):[^}]+\}|\$[A-Z_][A-Z0-9_]*|%[A-Z_][A-Z0-9_]*%`)
})

// variables rewrites a server's variables in Patchbay's form, and escapes what
// only looks like one.
func (dialect Dialect) variables(s *Server) {
	own := map[string]bool{}
	for name, value := range s.Env {
		own[name] = !strings.Contains(string(value), "${")
	}
	s.ReplaceText(func(text string) string {
		if !strings.ContainsAny(text, "${%") {
			return text
		}
		return reference().ReplaceAllStringFunc(text, func(ref string) string { return dialect.variable(ref, own) })
	})
}

// variable rewrites one reference. One that names a variable from the entry's
// own env is for the server to expand, as mcp-remote does with its headers.
func (dialect Dialect) variable(ref string, own map[string]bool) string {
	name := strings.Trim(ref, "${}%")
	source, rest, _ := strings.Cut(name, ":")
	if strings.HasPrefix(ref, "$$") && dialect.Lenient {
		return ref
	}
	form := Braced
	switch {
	case ref[0] == '{':
		form = Curly
	case ref[0] == '%' && runtime.GOOS != "windows":
		return ref
	case !strings.Contains(ref, "{"):
		form = Bare
	case source == "env", source == "input", source == "file", editorVariable(name) != nil:
		form = Editor
	}
	lenient := dialect.Lenient && (form == Braced || form == Editor) && !own[name]
	switch {
	case dialect.Variables&form == 0 && !lenient:
		return strings.Replace(ref, "${", "$${", 1)
	case source == "env":
		name = rest
	case source == "input":
		name = "secret:" + rest
	}
	return "${" + name + "}"
}
