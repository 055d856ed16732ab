package sql

import (
	"net/url"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
)

// No message quotes a dsn: when it is malformed, nothing says where its password ends.
const (
	errDSNForm refusal = "dsn must be the path of a SQLite file, postgres://USER:PASSWORD@HOST/DATABASE " +
		"or mysql://USER:PASSWORD@HOST/DATABASE"
	errDSNSyntax refusal = "dsn is not a valid URL. Check its port, and percent-encode any of / ? # @ % and space " +
		"in the password, as %2F %3F %23 %40 %25 and %20"
)

// Bare returns the path in a dsn such as sqlite://shop.db, and any other dsn as it is.
func Bare(dsn string) string {
	if scheme, rest, _ := strings.Cut(dsn, ":"); slices.Contains([]string{"sqlite", "sqlite3", "file"}, strings.ToLower(scheme)) {
		return strings.TrimPrefix(rest, "//")
	}
	return dsn
}

func dialectOf(opts Options) (dialect, error) {
	dsn := strings.TrimSpace(opts.DSN)
	scheme, rest, _ := strings.Cut(dsn, ":")
	var remote func(*url.URL) (dialect, error)
	switch strings.ToLower(scheme) {
	case "postgres", "postgresql":
		remote = postgres
	case "mysql", "mariadb":
		remote = mysql
	}
	if remote == nil {
		if dsn = Bare(dsn); dsn == "" || strings.Contains(dsn, "://") {
			return dialect{}, errDSNForm
		}
		return sqlite(config.ExpandHome(dsn), opts.Private), nil
	}
	// A later @ means that an unescaped character cut the password short, and
	// that its parts would show in errors as a port or a database.
	u, err := url.Parse(dsn)
	if err != nil || !strings.HasPrefix(rest, "//") || strings.Contains(dsn, "#") || strings.Contains(u.EscapedPath()+u.RawQuery, "@") {
		return dialect{}, errDSNSyntax
	}
	return remote(u)
}
