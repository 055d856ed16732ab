package sql

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// postgresPower selects the first thing that lets the account write from inside
// a read-only transaction. A query can switch to any role that it is a member of.
const postgresPower = `
WITH mine AS (SELECT * FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER'))
SELECT power, pg_catalog.quote_ident(pg_catalog.current_database()) FROM (
	SELECT 1, 'is a superuser, or can become one' FROM mine WHERE rolsuper
	UNION ALL SELECT 2, 'has REPLICATION' FROM mine WHERE rolreplication
	UNION ALL SELECT 3, 'has the role ' || rolname FROM mine
		WHERE rolname IN ('pg_write_server_files', 'pg_execute_server_program')
	UNION ALL SELECT 4, 'may call ' || proname || ' (until EXECUTE is revoked from it and from PUBLIC)' FROM pg_catalog.pg_proc p, mine
		WHERE proname ~ '^(lo_export|heap_force_|dblink(_exec|_connect|_connect_u)?$|pg_file_(write|rename|unlink)|pg_stat_reset|pg_promote|pg_switch_wal|pg_create_restore_point|pg_backup_start|pg_start_backup|pg_replication_origin_(advance|drop))'
		AND pg_catalog.has_function_privilege(mine.oid, p.oid, 'EXECUTE')
) AS powers (rank, power) ORDER BY rank LIMIT 1`

// postgresWrote selects a row after a write that READ ONLY let through, as it does with large
// objects and EXPLAIN ANALYZE CREATE TABLE. The rollback undoes it; without this it would seem to have worked.
const postgresWrote = `SELECT 1 WHERE pg_catalog.txid_current_if_assigned() IS NOT NULL`

const postgresReader = `CREATE ROLE patchbay_reader LOGIN PASSWORD 'choose one';
GRANT CONNECT ON DATABASE %s TO patchbay_reader;
GRANT USAGE ON SCHEMA public TO patchbay_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO patchbay_reader;`

// postgresEscapes finds the few functions that every account may call, and whose
// effect neither READ ONLY stops nor ROLLBACK undoes. Before version 16, set_config
// can also reset transaction_read_only, after which a sequence moves for good. The
// others run SQL from a string, or spell a name in escapes, and so could hide these.
type postgresEscapes struct {
	names   *regexp.Regexp
	setting *regexp.Regexp // a call of set_config that names its setting plainly
}

func compilePostgresEscapes() postgresEscapes {
	return postgresEscapes{
		names: regexp.MustCompile(`(?s)\b(?:set_config|pg_logical_emit_message|pg_(?:terminate|cancel)_backend|` +
			`query_to_xml(?:_and_xmlschema)?|ts_stat|ts_rewrite|crosstab\d?|connectby|xpath_table|update\b.*\bpg_settings)\b|u&"`),
		setting: regexp.MustCompile(`\bset_config\s*\(\s*'[\w.]+'\s*,`),
	}
}

// in returns the first escape that sql names, or "".
func (e postgresEscapes) in(sql string) string {
	sql = e.setting.ReplaceAllStringFunc(strings.ToLower(sql), func(call string) string {
		if strings.Contains(call, "transaction_read_only") {
			return call
		}
		return " "
	})
	return e.names.FindString(sql)
}

// vet refuses an account or a statement that the transaction would not hold.
func (s *postgresSession) vet(ctx context.Context, sql string) error {
	if !s.vetted {
		result := s.conn.ExecParams(ctx, postgresPower, nil, nil, nil, nil).Read()
		if result.Err != nil {
			return result.Err
		}
		if len(result.Rows) > 0 {
			return overPrivileged(string(result.Rows[0][0]), fmt.Sprintf(postgresReader, result.Rows[0][1]))
		}
		s.vetted = true
	}
	if name := s.escapes.in(sql); name != "" {
		return notReadOnly(name + " can reach past a read-only transaction (if that is only text to look for, pass it in params)")
	}
	return nil
}
