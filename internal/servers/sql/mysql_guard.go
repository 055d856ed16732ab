package sql

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

const mysqlReader = `CREATE USER patchbay_reader IDENTIFIED BY 'choose one';
GRANT SELECT, SHOW VIEW ON %s.* TO patchbay_reader;`

// restrict readies the session for a caller's query.
func (s *mysqlSession) restrict(ctx context.Context) error {
	if s.restricted {
		return nil
	}
	if err := s.vet(ctx); err != nil {
		return err
	}
	err := s.exec(ctx, "SET SESSION TRANSACTION READ ONLY")
	s.restricted = err == nil
	return err
}

// vet refuses an account that the transaction would not hold.
func (s *mysqlSession) vet(ctx context.Context) error {
	grants, err := s.column(ctx, "SHOW GRANTS")
	if err != nil {
		return err
	}
	if s.mariaDB {
		more, err := s.roleGrants(ctx)
		if err != nil {
			return err
		}
		grants = append(grants, more...)
	}
	for _, grant := range grants {
		if privilege := unheldPrivilege(grant); privilege != "" {
			return overPrivileged("has "+privilege+" on the whole server", fmt.Sprintf(mysqlReader, mysqlQuote(s.database)))
		}
	}
	return nil
}

// roleGrants returns the grants of every role that the account may take. In
// MariaDB, unlike MySQL, one statement can both take a role and use it.
func (s *mysqlSession) roleGrants(ctx context.Context) ([]string, error) {
	roles, err := s.column(ctx, "SELECT role_name FROM information_schema.applicable_roles WHERE grantee = CURRENT_USER()")
	if err != nil || len(roles) == 0 {
		return nil, err
	}
	var current sql.NullString
	if err := s.conn.QueryRowContext(ctx, "SELECT CURRENT_ROLE()").Scan(&current); err != nil {
		return nil, err
	}
	var grants []string
	for _, role := range roles {
		if err := s.exec(ctx, "SET ROLE "+mysqlQuote(role)); err != nil {
			return nil, err
		}
		more, err := s.column(ctx, "SHOW GRANTS")
		if err != nil {
			return nil, err
		}
		grants = append(grants, more...)
	}
	if !current.Valid {
		return grants, s.exec(ctx, "SET ROLE NONE")
	}
	return grants, s.exec(ctx, "SET ROLE "+mysqlQuote(current.String))
}

// unheldPrivilege returns the first privilege in a line of SHOW GRANTS that acts
// on the server or its files, where a transaction has no say. An unknown one counts.
func unheldPrivilege(grant string) string {
	privileges, _, global := strings.Cut(grant, " ON *.* TO ")
	privileges, granted := strings.CutPrefix(privileges, "GRANT ")
	if !global || !granted {
		return ""
	}
	for privilege := range strings.SplitSeq(privileges, ",") {
		switch privilege = strings.TrimSpace(privilege); privilege {
		case "USAGE", "SELECT", "SHOW VIEW", "SHOW DATABASES", "SHOW_ROUTINE", "SHOW CREATE ROUTINE", "PROCESS",
			"REPLICATION CLIENT", "BINLOG MONITOR", "SLAVE MONITOR", "EXECUTE", "LOCK TABLES",
			"INSERT", "UPDATE", "DELETE", "DELETE HISTORY", "CREATE", "DROP", "ALTER", "INDEX", "REFERENCES",
			"CREATE VIEW", "CREATE ROUTINE", "ALTER ROUTINE", "CREATE TEMPORARY TABLES", "EVENT", "TRIGGER":
		default:
			return privilege
		}
	}
	return ""
}

// column returns the only column of a query's result.
func (s *mysqlSession) column(ctx context.Context, query string) ([]string, error) {
	rows, err := s.conn.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

func mysqlQuote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
