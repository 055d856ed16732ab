package sql

import (
	"bytes"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/ncruces/go-sqlite3"

	"github.com/patchbay/patchbay/internal/rawjson"
)

func bindSQLite(stmt *sqlite3.Stmt, i int, param jsontext.Value) error {
	switch param.Kind() {
	case 'n':
		return stmt.BindNull(i)
	case 't', 'f':
		return stmt.BindBool(i, param.Kind() == 't')
	case '0':
		if n, err := strconv.ParseInt(string(param), 10, 64); err == nil {
			return stmt.BindInt64(i, n)
		}
		// An integer too large for SQLite goes as text, which keeps its digits.
		if f, err := strconv.ParseFloat(string(param), 64); err == nil && bytes.ContainsAny(param, ".eE") {
			return stmt.BindFloat(i, f)
		}
	}
	return stmt.BindText(i, rawjson.Plain(param))
}

// sqliteCell appends a column's text to scratch, and returns both.
func sqliteCell(stmt *sqlite3.Stmt, i int, scratch []byte) (cell, grown []byte) {
	start := len(scratch)
	switch stmt.ColumnType(i) {
	case sqlite3.NULL:
		return nil, scratch
	case sqlite3.INTEGER:
		scratch = strconv.AppendInt(scratch, stmt.ColumnInt64(i), 10)
	case sqlite3.FLOAT:
		f := stmt.ColumnFloat(i)
		if scratch = appendFloat(scratch, f, 64); f == math.Trunc(f) && math.Abs(f) < 1e15 {
			scratch = append(scratch, ".0"...)
		}
	case sqlite3.BLOB:
		scratch = append(appendHex(append(scratch, "x'"...), stmt.ColumnRawBlob(i)), '\'')
	default:
		value := stmt.ColumnRawText(i)
		scratch = append(scratch, value[:min(len(value), maxBytes+1)]...)
	}
	return scratch[start:], scratch
}
