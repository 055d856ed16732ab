package config

import (
	"net/url"
	"os"
	"reflect"
	"strings"
)

const minNamedSecret = 8 // shorter values under such names are mostly flags, like USE_TOKEN=1

// LooksSecret reports whether a variable or header is taken to hold a credential.
func LooksSecret(name, value string) bool {
	name = strings.ToUpper(name)
	for _, word := range []string{"TOKEN", "KEY", "SECRET", "PASSWORD", "AUTHORIZATION"} {
		if strings.Contains(name, word) {
			return len(value) >= minNamedSecret
		}
	}
	return false
}

// Secrets returns the credentials in the config and in the environment.
func (c *Config) Secrets() []string {
	var found []string
	named := func(name, value string) {
		if scheme, credential, ok := strings.Cut(value, " "); ok && strings.EqualFold(scheme, "Bearer") {
			found = append(found, credential)
		} else if LooksSecret(name, value) {
			found = append(found, value)
		}
	}
	_ = eachString(reflect.ValueOf(c), "", func(tag reflect.StructTag, s string) (string, error) {
		if _, ok := tag.Lookup("secret"); ok && !strings.Contains(s, "${") {
			found = append(found, s)
		}
		if u, err := url.Parse(s); err == nil && u.Host != "" {
			if password, ok := u.User.Password(); ok {
				found = append(found, password)
			}
			for name, values := range u.Query() {
				named(name, values[0])
			}
		}
		return s, nil
	})
	for _, server := range c.Servers {
		for _, values := range []map[string]Scalar{server.Env, server.Headers} {
			for name, value := range values {
				named(name, string(value))
			}
		}
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		named(name, value)
	}
	return found
}
