package sql

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// postgresParams writes values as text, which the server reads as the types that it expects.
func postgresParams(described *pgconn.StatementDescription, values []jsontext.Value) ([][]byte, error) {
	if len(described.ParamOIDs) != len(values) {
		return nil, wrongParams(len(described.ParamOIDs), len(values))
	}
	const textOID, jsonOID, varcharOID, jsonbOID = 25, 114, 1043, 3802
	params := make([][]byte, len(values))
	for i, value := range values {
		switch oid := described.ParamOIDs[i]; {
		case value.Kind() == 'n':
		case value.Kind() == '[' && oid != textOID && oid != varcharOID && oid != jsonOID && oid != jsonbOID:
			params[i] = []byte(postgresArray(value))
		default:
			params[i] = []byte(rawjson.Plain(value))
		}
	}
	return params, nil
}

// postgresArray writes a JSON array, or one of its items, as an array literal.
func postgresArray(v jsontext.Value) string {
	switch v.Kind() {
	case 'n':
		return null
	case '[':
		var items []string
		for _, item := range rawjson.AsArray(v) {
			items = append(items, postgresArray(item))
		}
		return "{" + strings.Join(items, ",") + "}"
	}
	return `"` + strings.ReplaceAll(strings.ReplaceAll(rawjson.Plain(v), `\`, `\\`), `"`, `\"`) + `"`
}
