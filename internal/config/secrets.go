package config

import (
	"maps"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay/patchbay/internal/rawjson"
)

const minNamedSecret = 8 // shorter values under such names are mostly flags, like USE_TOKEN=1

// LooksSecret reports whether a variable or header is taken to hold a credential.
func LooksSecret(name, value string) bool {
	name = strings.ToUpper(name)
	for _, pointer := range []string{"_FILE", "_PATH", "_DIR", "_VAR"} { // these say where a credential is
		if strings.HasSuffix(name, pointer) {
			return false
		}
	}
	for _, word := range []string{"TOKEN", "KEY", "SECRET", "PASSWORD", "AUTHORIZATION", "_PASS_", "_PWD_", "_PAT_"} {
		if strings.Contains(name+"_", word) {
			return len(value) >= minNamedSecret
		}
	}
	return false
}

// credentialPatterns find a credential in free text, as their last group: after
// a name, after a flag, as a URL's password, or by its issuer's prefix.
var credentialPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const (
		name  = `(?i:token|key|secret|password|authorization)`
		value = `(?i:bearer |basic |token )?([^\s"'“”,&{}\[\]$/~.<][^\s"'“”,&{}\[\]]{7,})`
	)
	return []*regexp.Regexp{
		regexp.MustCompile(name + `["'”]?\s*[=:]\s*["'“]?` + value),
		regexp.MustCompile(`(?:^|[\s"'])--[\w-]*` + name + `(?: |["'],\s*["'])` + value),
		regexp.MustCompile(`://[^\s/:@"']*:([^\s/@"'$][^\s/@"']*)@`),
		regexp.MustCompile(`\b((?:gh[opsu]_|github_pat_|glpat-|xox[abp]-|sk-|sk_live_|AKIA)[\w-]{16,})`),
	}
})

// Credentials returns what looks like a token, key or password in free text,
// such as a command line or a line of a config.
func Credentials(s string) []string {
	var found []string
	for _, pattern := range credentialPatterns() {
		for _, at := range pattern.FindAllStringSubmatchIndex(s, -1) {
			if strings.HasSuffix(s[:at[0]], "${") { // ${secret:NAME} only names one
				continue
			}
			if value := s[at[2]:at[3]]; !strings.HasPrefix(value, "--") && !strings.Contains(value, `:\`) && !slices.Contains(found, value) {
				found = append(found, value)
			}
		}
	}
	return found
}

// Redact hides the [Credentials] in s, and the other values given.
func Redact(s string, known ...string) string {
	all := slices.Concat(known, Credentials(s))
	slices.SortFunc(all, func(a, b string) int { return len(b) - len(a) })
	for _, value := range all {
		if value != "" {
			s = strings.ReplaceAll(s, value, "***")
		}
	}
	return s
}

// A Credential is a secret that is written out in a server's table.
type Credential struct {
	// Key is the table's key, or the name of the variable or header.
	Key   string
	Value string
}

// Credentials returns the secrets in the server's table, in a fixed order.
func (s *Server) Credentials() []Credential {
	var found []Credential
	add := func(key string, values ...string) {
		for _, value := range values {
			seen := slices.ContainsFunc(found, func(c Credential) bool { return c.Value == value })
			if value != "" && !seen && !strings.Contains(value, "${") {
				found = append(found, Credential{key, value})
			}
		}
	}
	if len(s.Args) > 0 {
		add("args", Credentials(strings.Join(s.Args, " "))...)
	}
	for _, values := range []map[string]Scalar{s.Env, s.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if value := namedSecret(name, string(values[name])); value != "" {
				add(name, value)
			} else {
				add(name, Credentials(string(values[name]))...)
			}
		}
	}
	for _, m := range s.Entry().Without("args", "env", "http_headers") {
		value := rawjson.Unquote(m.Value)
		if add(m.Name, namedSecret(m.Name, value)); strings.Contains(value, "://") {
			add(m.Name, Credentials(value)...)
		}
	}
	return found
}

// ReplaceText rewrites the text of each key in which variables are expanded.
func (s *Server) ReplaceText(rewrite func(string) string) {
	_ = eachString(reflect.ValueOf(s), "", func(tag reflect.StructTag, text string) (string, error) {
		if tag.Get("expand") == "" {
			return text, nil
		}
		return rewrite(text), nil
	})
}

// namedSecret returns the credential in the value of a variable or header, or "".
func namedSecret(name, value string) string {
	if scheme, credential, ok := strings.Cut(value, " "); ok && strings.EqualFold(scheme, "Bearer") {
		return credential
	}
	if LooksSecret(name, value) {
		return value
	}
	return ""
}

// urlSecrets returns the credentials in a URL, both as written and decoded. It
// does not parse one strictly: a database's may name several hosts, or none.
func urlSecrets(s string) []string {
	scheme, rest, ok := strings.Cut(s, "://")
	if !ok || strings.ContainsAny(scheme, " \n") {
		return nil
	}
	var found []string
	add := func(written string, unescape func(string) (string, error)) {
		decoded, _ := unescape(written)
		found = append(found, written, decoded)
	}
	rest, query, _ := strings.Cut(rest, "?")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		_, password, _ := strings.Cut(authority[:at], ":")
		add(password, url.PathUnescape)
	}
	query, _, _ = strings.Cut(query, "#")
	for option := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(option, "=")
		if strings.HasSuffix(strings.ToLower(name), "password") || LooksSecret(name, value) {
			add(value, url.QueryUnescape)
			add(value, url.PathUnescape) // libpq reads + as itself
		}
	}
	return found
}

// Secrets returns the credentials in the config and in the environment.
func (c *Config) Secrets() []string {
	var found []string
	_ = eachString(reflect.ValueOf(c), "", func(tag reflect.StructTag, s string) (string, error) {
		if _, ok := tag.Lookup("secret"); ok && !strings.Contains(s, "${") {
			found = append(found, s)
		}
		found = append(found, urlSecrets(strings.TrimSpace(s))...)
		return s, nil
	})
	for _, server := range c.Servers {
		for _, credential := range server.Credentials() {
			found = append(found, credential.Value)
		}
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		found = append(found, namedSecret(name, value))
	}
	return slices.DeleteFunc(found, func(s string) bool { return s == "" })
}

// Secrets is [Config.Secrets] for one server.
func (s *Server) Secrets() []string { return s.alone().Secrets() }
