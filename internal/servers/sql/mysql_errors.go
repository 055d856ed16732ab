package sql

import (
	"errors"
	"fmt"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/patchbay/patchbay/tool"
)

// MySQL's error numbers.
const (
	mysqlSyntax        = 1064
	mysqlNotPreparable = 1295
	mysqlInsideXA      = 1399
	mysqlReadOnly      = 1792
	mysqlIdleTooLong   = 4031
)

func mysqlNumber(err error) uint16 {
	if e, ok := errors.AsType[*gomysql.MySQLError](err); ok {
		return e.Number
	}
	return 0
}

func explainMySQL(err error, m mode) error {
	e, ok := errors.AsType[*gomysql.MySQLError](err)
	switch {
	case !ok:
		return err
	case e.Number == mysqlReadOnly && m == reading:
		return notReadOnly(e.Message)
	case e.Number == mysqlInsideXA && m == reading:
		return notReadOnly("it would end the read-only transaction")
	case e.Number == mysqlInsideXA:
		return fmt.Errorf("%w MySQL also commits at CREATE, ALTER and DROP, so send each of those in a call of its own.", errOwnCommit)
	case e.Number == mysqlSyntax && m == reading:
		return &tool.Error{What: e.Message, Next: "Send one statement in each call."}
	}
	return &tool.Error{What: e.Message}
}
