package store

import (
	"fmt"
	"time"
)

// Time returns a destination that scans a stored time into t.
func Time(t *time.Time) any { return (*microseconds)(t) }

type microseconds time.Time

func (t *microseconds) Scan(column any) error {
	n, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", column)
	}
	*t = microseconds(time.UnixMicro(n))
	return nil
}
