package paging

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/store"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	chunkBytes = 256 << 10
	// maxStored bounds the pages of all users. The oldest make room.
	maxStored  = 1 << 30
	pruneEvery = 32 << 20
)

func (p *Pager) save(ctx context.Context, ref, user, whole string, total, pageChars int) error {
	now := time.Now()
	return p.Store.Atomically(ctx, func(ctx context.Context) error {
		if err := p.prune(ctx, now, len(whole)); err != nil {
			return err
		}
		for start, rest := 0, whole; rest != ""; {
			chunk := text.HeadBytes(rest, chunkBytes)
			if _, err := p.Store.Exec(ctx, `INSERT INTO pages (ref, start, who, total, page_chars, expires, size, chunk) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
				ref, start, user, total, pageChars, now.Add(lifetime).UnixMicro(), len(chunk), []byte(chunk)); err != nil {
				return err
			}
			start, rest = start+utf8.RuneCountInString(chunk), rest[len(chunk):]
		}
		return nil
	})
}

// prune deletes what has expired and, at a process's first save and now and then after, what is beyond maxStored.
func (p *Pager) prune(ctx context.Context, now time.Time, adding int) error {
	_, err := p.Store.Exec(ctx, `DELETE FROM pages WHERE expires < ?`, now.UnixMicro())
	if since := p.unpruned.Add(int64(adding)); err != nil || since != int64(adding) && since < pruneEvery {
		return err
	}
	p.unpruned.Store(1)
	_, err = p.Store.Exec(ctx, `DELETE FROM pages WHERE expires <= (SELECT MAX(expires) FROM (
		SELECT expires, SUM(size) OVER (ORDER BY expires DESC) AS newer FROM pages) AS sizes WHERE newer > ?)`, maxStored)
	return err
}

// A stored result, from some offset on.
type stored struct {
	text             string
	total, pageChars int
}

// load returns a user's result from offset on: all of it, or at least a page and one character.
func (p *Pager) load(ctx context.Context, ref, user string, offset int, all bool) (stored, error) {
	type row struct {
		start int
		chunk []byte
		stored
	}
	reach := offset
	if all {
		reach = maxStored
	}
	rows, err := store.All(ctx, p.Store, func(r *row) []any { return []any{&r.start, &r.total, &r.pageChars, &r.chunk} },
		`SELECT start, total, page_chars, chunk FROM pages WHERE ref = ? AND who = ? AND expires > ? AND start <= ? + page_chars
			AND start >= (SELECT MAX(start) FROM pages WHERE ref = ? AND start <= ?) ORDER BY start`,
		ref, user, time.Now().UnixMicro(), reach, ref, offset)
	if err != nil {
		return stored{}, err
	}
	if len(rows) == 0 {
		return stored{}, call.Errorf(call.Invalid, "there is no paged result %q: results are kept for an hour, for the user who asked. Make the first call again.", ref)
	}
	result := rows[0].stored
	if offset >= result.total {
		return stored{}, call.Errorf(call.Invalid, "offset %d is past the end: the result has %d characters. Give a smaller one.", offset, result.total)
	}
	var joined strings.Builder
	for _, r := range rows {
		joined.Write(r.chunk)
	}
	result.text = joined.String()[len(text.Head(joined.String(), offset-rows[0].start)):]
	return result, nil
}
