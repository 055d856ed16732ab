// Package paging keeps long results out of a model's context: it returns their
// first page, and stores the rest to be read or searched on demand.
package paging

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/store"
	"github.com/patchbay/patchbay/internal/text"
)

// lifetime is how long a paged result is kept, unless newer ones need its room.
const lifetime = time.Hour

// footerBytes is the room that a page leaves under a host's cut-off, for its footer and the host's own words.
const footerBytes = 600

// A Pager pages results into a store. It is safe for concurrent use.
type Pager struct {
	Store *store.Store
	// unpruned counts the bytes stored since old pages were last deleted, from 1.
	unpruned atomic.Int64
}

// A limit bounds a page. A bytes of 0 is no bound.
type limit struct{ chars, bytes int }

func (l limit) holds(s string) bool {
	return (l.bytes == 0 || len(s) <= l.bytes) && (len(s) <= l.chars || utf8.RuneCountInString(s) <= l.chars)
}

// cut returns the first page of s. It ends at a line's end, if one lies in its second half.
func (l limit) cut(s string) string {
	if l.holds(s) {
		return s
	}
	page := text.Head(s, l.chars)
	if l.bytes > 0 {
		page = text.HeadBytes(page, max(l.bytes-footerBytes, utf8.UTFMax))
	}
	if end := strings.LastIndexByte(page, '\n'); end >= len(page)/2 {
		return page[:end+1]
	}
	return page
}

// Page replaces a tool's result that is too long with its first page.
func (p *Pager) Page(next call.Handler) call.Handler {
	return call.HandlerFunc(func(ctx context.Context, req *call.Request) (call.Result, error) {
		result, err := next.Handle(ctx, req)
		chars, bytes := req.PageLimit()
		if size := result.Size(); chars == 0 || req.Target.SelfPaged || size <= chars && (bytes == 0 || size <= bytes) {
			return result, err
		}
		l := limit{chars, bytes}
		whole, others := call.Split(result)
		structured := string(result.Get("structuredContent"))
		if l.holds(whole) && l.holds(structured) {
			return result, nil
		}
		// Text that is much shorter than the structured copy is only a summary of it.
		if len(structured) > 2*len(whole) {
			whole = strings.TrimPrefix(whole+"\n"+structured, "\n")
		}
		whole = strings.ToValidUTF8(whole, "\uFFFD")
		page := l.cut(whole)
		blocks := []rawjson.Value{call.TextBlock(page)}
		if len(page) < len(whole) {
			ref, total := newRef(), utf8.RuneCountInString(whole)
			if err := p.save(ctx, ref, req.Caller.User, whole, total, chars); err != nil {
				slog.Warn(fmt.Sprintf("the result of %s is sent whole, because it could not be paged: %v", req.Name, err))
				return result, nil
			}
			blocks = append(blocks, footer(ref, 0, page, total))
		}
		return result.Without("structuredContent").With("content", rawjson.Array(append(blocks, others...)...)), nil
	})
}

// Keep stores text that user can then read through [call.MoreTool], in pages of pageChars.
func (p *Pager) Keep(ctx context.Context, user, whole string, pageChars int) (ref string, err error) {
	ref = newRef()
	return ref, p.save(ctx, ref, user, whole, utf8.RuneCountInString(whole), pageChars)
}

func newRef() string { return strings.ToLower(rand.Text()[:12]) }

func footer(ref string, offset int, page string, total int) rawjson.Value {
	end := offset + utf8.RuneCountInString(page)
	if end == total {
		return call.TextBlock(fmt.Sprintf("[Characters %d to %d of %d: the end.]", offset, end, total))
	}
	return call.TextBlock(fmt.Sprintf(`[Characters %d to %d of %d. Read on with %s {"ref":%q,"offset":%d}, or give it "find" to search the whole.]`,
		offset, end, total, call.MoreTool, ref, end))
}
