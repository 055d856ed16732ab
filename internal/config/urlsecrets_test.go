package config

import (
	"slices"
	"testing"
)

func TestPasswordInURLIsSecretInBothSpellings(t *testing.T) {
	for _, dsn := range []string{
		"postgres://u:a%21b@h/d", "postgres://u:a%21b@h1:5432,h2/d", "mysql://u:a%21b@/d?socket=/run/mysqld.sock",
		"postgres:///d?user=u&password=a%21b",
	} {
		secrets := (&Config{Servers: map[string]*Server{"db": {DSN: dsn}}}).Secrets()
		if !slices.Contains(secrets, "a!b") || !slices.Contains(secrets, "a%21b") {
			t.Errorf("the password of %s is not among the secrets", dsn)
		}
	}
}
