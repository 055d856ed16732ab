package term

import (
	"context"
	"io"
)

// Await returns what read returns, unless ctx ends first. Nothing can interrupt
// a read of stdin, so that one is then left for the process's exit to end.
func Await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// ReadAll returns up to limit bytes of stdin, unless ctx ends first.
func ReadAll(ctx context.Context, stdin io.Reader, limit int64) ([]byte, error) {
	return Await(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(stdin, limit)) })
}
