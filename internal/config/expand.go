package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// Resolve expands a server's variables in place, and says why the server cannot
// be used if it cannot.
func (src Source) Resolve(s *Server) error {
	if err := src.expand(s); err != nil {
		return err
	}
	for header, name := range s.EnvHeaders {
		if value, ok := src.env(name); ok { // as in Codex, an unset one is left out
			s.setHeader(header, value)
		}
	}
	if s.BearerTokenVar != "" {
		token, _ := src.env(s.BearerTokenVar)
		if token == "" {
			return &UnsetError{s.BearerTokenVar}
		}
		s.setHeader("Authorization", "Bearer "+token)
	}
	return s.check()
}

func (s *Server) setHeader(name, value string) {
	if s.Headers == nil {
		s.Headers = map[string]Scalar{}
	}
	s.Headers[name] = Scalar(value)
}

// An UnsetError names a variable that a config needs and the environment lacks.
type UnsetError struct{ Name string }

func (e *UnsetError) Error() string {
	return fmt.Sprintf("the variable %s is not set. Set it where Patchbay is started", e.Name)
}

// expand rewrites the tagged fields of the struct that table points to.
func (src Source) expand(table any) error {
	return eachString(reflect.ValueOf(table), "", func(tag reflect.StructTag, s string) (string, error) {
		mode := tag.Get("expand")
		if mode == "" {
			return s, nil
		}
		if mode == "path" && !src.KeepTilde && (s == "~" || strings.HasPrefix(s, "~/") || strings.HasPrefix(s, `~\`)) {
			s = "${userHome}" + s[1:]
		}
		return src.expandText(s)
	})
}

// eachString replaces every string under v with what f makes of it and its field's tag.
func eachString(v reflect.Value, tag reflect.StructTag, f func(reflect.StructTag, string) (string, error)) error {
	switch v.Kind() {
	case reflect.String:
		s, err := f(tag, v.String())
		if err != nil {
			return err
		}
		if s != v.String() {
			v.SetString(s)
		}
	case reflect.Pointer:
		return eachString(v.Elem(), tag, f)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !field.IsExported() || value.IsZero() {
				continue
			}
			if err := eachString(value, field.Tag, f); err != nil {
				return err
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			if err := eachString(v.Index(i), tag, f); err != nil {
				return err
			}
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			item := reflect.New(value.Type()).Elem()
			item.Set(value)
			if err := eachString(item, tag, f); err != nil {
				return err
			}
			if item.Kind() == reflect.String && item.String() != value.String() {
				v.SetMapIndex(key, item)
			}
		}
	default:
	}
	return nil
}

// expandText replaces each ${…} in s. $${ stands for a literal ${, and a value
// is never expanded again.
func (src Source) expandText(s string) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, "${")
		if literal, escaped := strings.CutSuffix(before, "$"); found && escaped {
			out.WriteString(literal + "${")
			s = rest
			continue
		}
		reference, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + s, nil
		}
		value, err := src.lookup(reference)
		if err != nil {
			return "", err
		}
		out.WriteString(before + value)
		s = after
	}
}

func (src Source) lookup(reference string) (string, error) {
	name, fallback, hasFallback := strings.Cut(reference, ":-")
	if secret, ok := strings.CutPrefix(name, "secret:"); ok && src.Secret != nil {
		return src.Secret(secret)
	}
	if secret, ok := strings.CutPrefix(name, userSecretPrefix); ok {
		return src.userSecret(secret)
	}
	if reference == userVariable {
		return src.userName()
	}
	if file, ok := strings.CutPrefix(name, "file:"); ok {
		value, err := ReadText(ExpandHome(file))
		return strings.TrimSpace(value), err
	}
	if value := editorVariable(name); value != nil {
		return value()
	}
	name = strings.TrimPrefix(name, "env:")
	value, ok := src.env(name)
	switch {
	case value == "" && hasFallback:
		return fallback, nil
	case !ok:
		return "", &UnsetError{name}
	}
	return value, nil
}

// editorVariable returns what finds the value of one of the variables that
// editors define, or nil for any other name.
func editorVariable(name string) func() (string, error) {
	switch name {
	case "userHome":
		return os.UserHomeDir
	case "workspaceFolder":
		return os.Getwd
	case "workspaceFolderBasename":
		return func() (string, error) {
			dir, err := os.Getwd()
			return filepath.Base(dir), err
		}
	case "pathSeparator", "/":
		return func() (string, error) { return string(filepath.Separator), nil }
	}
	return nil
}

// Variables returns the names of the environment variables that a config from
// [Parse] needs, for its enabled servers.
func (c *Config) Variables() []string {
	var names []string
	src := Source{
		LookupEnv: func(name string) (string, bool) { names = append(names, name); return "-", true },
		Secret:    func(string) (string, error) { return "-", nil },
	}
	_, _ = src.expandText(c.Store)
	if c.Embeddings != nil {
		_ = src.expand(new(*c.Embeddings))
	}
	for _, server := range c.Servers {
		if server.On() {
			_ = src.Resolve(server.Clone())
			names = append(names, server.EnvVars...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Variables is [Config.Variables] for one server.
func (s *Server) Variables() []string { return s.alone().Variables() }

func (s *Server) alone() *Config { return &Config{Servers: map[string]*Server{s.Name: s}} }

func (src Source) env(name string) (string, bool) {
	if src.LookupEnv != nil {
		return src.LookupEnv(name)
	}
	return os.LookupEnv(name)
}
