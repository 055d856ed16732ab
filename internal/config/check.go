package config

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// hostKeys are keys that hosts give their servers, which mean nothing to Patchbay.
var hostKeys = []string{
	"alwaysAllow", "auth", "autoApprove", "default_tools_approval_mode", "description", "dev", "envFile",
	"environment_id", "headersHelper", "http_headers_helper", "http_headers_helper_env_vars", "name",
	"omit_tools_from", "remote", "required", "sandboxEnabled", "settings", "source",
	"startup_readiness", "supports_parallel_tool_calls", "timeout", "tool_input_schema_max_bytes", "tools",
	"transport", "trust", "type",
}

// check finds what decoding lets through: misspelt keys, and values that are
// outside their range. It walks the value v at key beside its Go type t.
func (d *Document) check(cfg *Config, key jsontext.Pointer, v rawjson.Value, t reflect.Type) error {
	switch t.Kind() {
	case reflect.Pointer:
		return d.check(cfg, key, v, t.Elem())
	case reflect.Int, reflect.Float64:
		if v[0] == '-' {
			return d.errorAt(key, "%s cannot be negative", dotted(key))
		}
	case reflect.String:
		// "C:\temp\new" is valid text, with a tab and a line feed in it.
		if s := rawjson.Unquote(v); len(s) > 2 && s[1] == ':' && strings.ContainsAny(s[2:3], "\\\b\f\n\r\t") && strings.ContainsAny(s, "\b\f\n\r\t") {
			return d.errorAt(key, "a backslash in %s starts an escape, such as \\t for a tab. Write each backslash of a path twice", dotted(key))
		}
	case reflect.Slice:
		for i, item := range rawjson.AsArray(v) {
			if err := d.check(cfg, key.AppendToken(strconv.Itoa(i)), item, t.Elem()); err != nil {
				return err
			}
		}
	case reflect.Map:
		for _, m := range rawjson.AsObject(v) {
			if err := d.check(cfg, key.AppendToken(m.Name), m.Value, t.Elem()); err != nil {
				return err
			}
		}
	case reflect.Struct:
		for _, m := range rawjson.AsObject(v) {
			if err := d.checkKey(cfg, key.AppendToken(m.Name), m, t); err != nil {
				return err
			}
		}
	default:
	}
	return nil
}

func (d *Document) checkKey(cfg *Config, key jsontext.Pointer, m rawjson.Member, table reflect.Type) error {
	var known []string
	for field := range table.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		if known = append(known, name); name != m.Name {
			continue
		}
		if enum := field.Tag.Get("enum"); enum != "" && !slices.Contains(strings.Split(enum, ","), rawjson.Unquote(m.Value)) {
			return d.errorAt(key, "%s is %s, but must be %s", dotted(key), m.Value, text.List(strings.Split(enum, ","), "or"))
		}
		return d.check(cfg, key, m.Value, field.Type)
	}
	isServer, isTop := table == reflect.TypeFor[Server](), table == reflect.TypeFor[Config]()
	if isServer && slices.Contains(hostKeys, m.Name) {
		return nil
	}
	if isServer && d.JSON {
		known = append(known, slices.Sorted(maps.Keys(jsonAliases))...)
	}
	meant := text.Misspelt(m.Name, known)
	switch {
	case slices.Contains(known, m.Name+"s"):
		meant = m.Name + "s"
	case isServer && jsonAliases[m.Name] != "":
		meant = jsonAliases[m.Name]
	case isServer && m.Name == "disabled":
		return d.errorAt(key, "unknown key %q. Write enabled = false to turn a server off", m.Name)
	}
	switch {
	case meant != "":
		return d.misspelt(key, meant)
	case !isServer && !isTop && table != reflect.TypeFor[OAuth](): // no host has these tables, and a rule read in part could allow too much
		return d.errorAt(key, "unknown key %q. The keys here are %s", m.Name, text.List(known, "and"))
	case !cfg.Foreign:
		cfg.Warnings = append(cfg.Warnings, d.errorAt(key, "unknown key %q is ignored.%s", m.Name, text.Suggest(m.Name, known)).Error())
	}
	return nil
}

func (d *Document) misspelt(key jsontext.Pointer, meant string) *Error {
	fault := d.errorAt(key, "unknown key %q. Did you mean %q?", key.LastToken(), meant)
	if line := d.line(fault.Line); strings.Contains(line, key.LastToken()) {
		fault.Corrected = Redact(strings.TrimSpace(strings.Replace(line, key.LastToken(), meant, 1)))
	}
	return fault
}

func (d *Document) checkRules(rules []Rule) error {
	for i := range rules {
		rule := &rules[i]
		fault := d.errorAt(jsontext.Pointer("/rules/"+strconv.Itoa(i)), "")
		rule.Line = fault.Line
		switch {
		case rule.Tools == nil && rule.Resources == nil && rule.Prompts == nil:
			fault.Cause = `this rule matches nothing. Give it tools, resources or prompts, such as tools = "*"`
		case rule.Action == "" && rule.Rate.Calls == 0:
			fault.Cause = `this rule does nothing. Give it action = "allow", "deny" or "confirm", or a rate`
		default:
			continue
		}
		return fault
	}
	return nil
}
