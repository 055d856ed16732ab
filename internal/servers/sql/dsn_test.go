package sql

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/config"
)

func TestMalformedDSNIsNotShown(t *testing.T) {
	for _, dsn := range []string{
		"", "oracle://u:hunter2@h/d", "jdbc:mysql://h/d?password=hunter2", "postgres:u:hunter2@h/d",
		"postgres://u:hunter2@h:port/d", "postgres://u:hunter2/x@h/d", "postgres://u:12/hunter2@h/d",
		"postgres://u:12?hunter2@h/d", "postgres://u:12#hunter2@h/d", "postgres://u:hunter2%@h/d",
		"mysql://u:hunter2@tcp(h:3306)/d", "mysql://u:hunter2@h", "mysql://u@h/d?password=hunter2",
		"mysql://u:hunter2@h/d?allowAllFiles=true", "mysql://u:hunter2@h/d?ssl-mode=maybe",
	} {
		if _, err := New(Options{DSN: dsn}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave the error %v", dsn, err)
		}
	}
	// These fail at the first call, before anything is dialled.
	for _, dsn := range []string{
		"host=h user=u password=hunter2", "u:hunter2@tcp(h:3306)/d",
		"postgres://u:hunter2@127.0.0.1/d?sslmode=maybe", "postgres://127.0.0.1/d?password=hunter2&connect_timeout=soon",
	} {
		if text := open(t, Options{DSN: dsn}).wantError("dsn", "query", "SELECT 1"); strings.Contains(text, "hunter2") {
			t.Errorf("%q gave the error %s", dsn, text)
		}
	}
}

func TestWrongPasswordIsNotShown(t *testing.T) {
	on(t, func(t *testing.T, f *fixture) {
		u, _ := url.Parse(f.dsn)
		u.User = url.User(f.name)
		dsn := strings.Replace(u.String(), "@", ":hunter@hunter@", 1)
		text := open(t, Options{DSN: dsn}).wantError("Cannot connect", "query", "SELECT 1")
		wantParts(t, text, f.pick(byEngine{postgres: "authentication failed", mysql: "Access denied"}))
		if strings.Contains(text, "hunter") {
			t.Error(text)
		}
	}, enginePostgres, engineMySQL)
}

func TestPasswordOfAnyAcceptedDSNIsSecret(t *testing.T) {
	forms := []string{
		"postgres://u:PW@h/d", "postgresql://u:PW@h1:5432,h2:5432/d", "postgres://u:PW@[::1]:5432/d",
		"postgres://u:PW@/d?host=/run/postgresql", "postgres://h/d?password=PW", "postgres:///d?user=u&password=PW",
		"postgres://h/d?sslpassword=PW", "mysql://u:PW@h/d", "MariaDB://u:PW@/d?socket=/run/mysqld.sock", " mysql://u:PW@h/d\n",
	}
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringMatching(`[!-~é]{1,12}`).Draw(t, "password")
		spelt := url.QueryEscape(password)
		if rapid.Bool().Draw(t, "unescaped") && !strings.ContainsAny(password, "%&") {
			spelt = password
		}
		dsn := strings.Replace(rapid.SampledFrom(forms).Draw(t, "form"), "PW", spelt, 1)
		if _, err := New(Options{DSN: dsn}); err != nil {
			if spelt == url.QueryEscape(password) {
				t.Fatalf("%q is refused: %v", dsn, err)
			}
			return
		}
		secrets := (&config.Config{Servers: map[string]*config.Server{"db": {DSN: dsn}}}).Secrets()
		if !slices.Contains(secrets, password) || !slices.Contains(secrets, spelt) {
			t.Fatalf("the password of %q is not masked", dsn)
		}
	})
}
