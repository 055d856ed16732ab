package sql

import (
	"fmt"

	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

// A refusal is a fixed message that every engine gives in the same words.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errNoStatement  refusal = "The SQL holds no statement. Give one, such as SELECT 1."
	errOneStatement refusal = "The SQL holds several statements. Only execute takes several, and only without params. Send one in each call."
	errStale        refusal = "The connection to the database was lost. Try again."
	errOwnCommit    refusal = "The statements were rolled back, because one of them starts or ends a transaction. " +
		"The call is one transaction already: leave out BEGIN, COMMIT and ROLLBACK."
)

func notReadOnly(why string) error {
	return &tool.Error{
		What: "The statement was refused, because this tool is read-only",
		Why:  why,
		Next: "To change data, use the execute tool, which needs write = true in the config.",
	}
}

func rowTooLarge() error {
	return fmt.Errorf("One row alone is over the limit of %s. "+
		"Select fewer columns, or read a long value in parts with substr().", text.Size(maxBytes))
}

func wrongParams(want, got int) error {
	return fmt.Errorf("The statement has %s, but params has %s. Give one value for each, in order.",
		text.Count(want, "placeholder"), text.Count(got, "value"))
}

func unreachable(engine string, err error) error {
	return &tool.Error{
		What: "Cannot connect to " + engine,
		Why:  text.OneLine(err.Error()),
		Next: "Check that it is running, and the host, port, user, password and database in dsn.",
	}
}

// overPrivileged refuses an account that a read-only transaction does not bind.
func overPrivileged(power, createReader string) error {
	return &tool.Error{
		What: "This account cannot be held to read-only queries",
		Why:  "it " + power + ", which reaches past a read-only transaction",
		Next: "Put a less privileged account in dsn. An administrator creates a reader with:\n" + createReader,
	}
}
