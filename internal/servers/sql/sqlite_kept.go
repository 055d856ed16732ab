package sql

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

const maxKept, maxKeptBytes = 16, 4 << 10

// keptQueries are a reader's latest queries, compiled, with the oldest first.
// SQLite compiles one again by itself if the schema has changed.
type keptQueries []keptQuery

type keptQuery struct {
	sql  string
	stmt *sqlite3.Stmt
}

// take returns nil unless sql was kept.
func (k *keptQueries) take(sql string) *sqlite3.Stmt {
	i := slices.IndexFunc(*k, func(q keptQuery) bool { return q.sql == sql })
	if i < 0 {
		return nil
	}
	stmt := (*k)[i].stmt
	*k = slices.Delete(*k, i, i+1)
	return stmt
}

// put keeps a SELECT, less its lock and its parameters, and reports whether it
// did. A PRAGMA or an EXPLAIN can have its answer compiled in.
func (k *keptQueries) put(sql string, stmt *sqlite3.Stmt) bool {
	const verb = "select"
	start := strings.TrimSpace(sql)
	if len(sql) > maxKeptBytes || !strings.EqualFold(start[:min(len(start), len(verb))], verb) || stmt.Reset() != nil || stmt.ClearBindings() != nil {
		return false
	}
	if len(*k) == maxKept {
		_ = k.take((*k)[0].sql).Close()
	}
	*k = append(*k, keptQuery{sql, stmt})
	return true
}

func (k *keptQueries) close() {
	for _, q := range *k {
		_ = q.stmt.Close()
	}
	*k = nil
}
