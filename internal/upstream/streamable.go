package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/wire"
)

// maxResumes is how often in a row a response stream is resumed without bringing a new event.
const maxResumes = 5

// streamable is the Streamable HTTP transport, with or without sessions.
type streamable struct {
	endpoint
	// These are set by initialize, and stay nil in the stateless revision.
	session, revision atomic.Pointer[string]
}

func (t *streamable) send(ctx context.Context, m *wire.Message, x *exchange) error {
	if x == nil {
		return t.post(ctx, m, nil, nil)
	}
	var mirrors []wire.Mirror
	if x.req != nil && x.req.Target.Mirrors != nil {
		mirrors = x.req.Target.Mirrors()
	}
	t.carry(x, func(ctx context.Context) error { return t.post(ctx, m, x, mirrors) })
	return nil
}

func (t *streamable) identify(h http.Header) {
	if session := t.session.Load(); session != nil {
		h.Set(wire.HeaderSession, *session)
	}
	if revision := t.revision.Load(); revision != nil {
		h.Set(wire.HeaderVersion, *revision)
	}
}

func (t *streamable) post(ctx context.Context, m *wire.Message, x *exchange, mirrors []wire.Mirror) error {
	resp, err := t.do(ctx, http.MethodPost, t.url, m, func(h http.Header) {
		wire.SetTrace(h, m)
		if t.identify(h); t.revision.Load() == nil && m.Method != wire.Initialize {
			h.Set(wire.HeaderVersion, wire.Stateless)
			wire.SetHeaders(h, m, mirrors)
		}
	})
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return t.refusal(t.unexpected(resp))
	}
	if session := resp.Header.Get(wire.HeaderSession); session != "" && m.Method == wire.Initialize {
		t.session.Store(&session)
	}
	switch {
	case x == nil:
		return nil
	case mediaType(resp) == typeEvents:
		return t.follow(ctx, resp.Body, x)
	case mediaType(resp) != typeJSON:
		return t.unexpected(resp)
	}
	body, err := wire.ReadBody(resp.Body, resp.ContentLength)
	if err != nil {
		return err
	}
	if t.client.receive(body, x); t.client.awaits(x) {
		return t.statusError(resp, body)
	}
	return nil
}

// refusal tells a lost session and a JSON-RPC error from any other HTTP failure.
func (t *streamable) refusal(status *StatusError) error {
	// The specification says 404 for a lost session, and many servers say 400.
	lost := status.Code == http.StatusNotFound || status.Code == http.StatusBadRequest && strings.Contains(strings.ToLower(status.Body), "session")
	if lost && t.session.Load() != nil {
		t.client.retire()
		return fmt.Errorf("%w: %w", errNotSent, status)
	}
	if m, err := wire.Parse([]byte(status.Body)); err == nil && m.Error != nil && (m.ID != nil || m.Error.Code == wire.CodeUnsupportedVersion) &&
		(status.Code == http.StatusBadRequest || status.Code == http.StatusNotFound) {
		return m.Error
	}
	return status
}

// follow reads the stream that answers x. If it breaks early, it is resumed from its last event.
func (t *streamable) follow(ctx context.Context, body io.ReadCloser, x *exchange) error {
	var events wire.EventReader
	for fruitless := 0; ; fruitless++ {
		before := events.LastID
		err := t.drain(&events, body, x)
		if events.LastID != before {
			fruitless = 0
		}
		if !t.client.awaits(x) {
			return nil
		}
		if events.LastID == "" || t.revision.Load() == nil || fruitless == maxResumes || errors.Is(err, wire.ErrTooLarge) {
			return fmt.Errorf("its response broke off (%w)", err)
		}
		if !sleep(ctx, cmp.Or(events.Retry, relisten)) {
			return ctx.Err()
		}
		if body, err = t.get(ctx, events.LastID); err != nil {
			// The call has been sent, whatever became of this request.
			return errors.New("its response broke off, and was not resumed: " + err.Error())
		}
	}
}

// drain hands a stream's events to the client, and closes it.
func (t *streamable) drain(events *wire.EventReader, body io.ReadCloser, x *exchange) error {
	defer body.Close()
	for events.Reset(body); ; {
		event, err := events.Next()
		if err != nil {
			return err
		}
		if event.Name == "" || event.Name == "message" {
			t.client.receive(event.Data, x)
		}
		if x != nil && !t.client.awaits(x) {
			// Reading to the end lets the connection be used again, but the server need not end it.
			defer time.AfterFunc(time.Second, x.hangUp).Stop()
			_, err := io.Copy(io.Discard, body)
			return err
		}
	}
}

func (t *streamable) get(ctx context.Context, lastID string) (io.ReadCloser, error) {
	resp, err := t.do(ctx, http.MethodGet, t.url, nil, func(h http.Header) {
		if t.identify(h); lastID != "" {
			h.Set("Last-Event-ID", lastID)
		}
	})
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK || mediaType(resp) != typeEvents {
		defer resp.Body.Close()
		return nil, t.unexpected(resp)
	}
	return resp.Body, nil
}

// listen holds open the stream on which a server with sessions speaks outside any call.
func (t *streamable) listen() {
	var events wire.EventReader
	ctx, opened := t.client.ctx, false
	for pause := relisten; ; pause = min(2*pause, lastBackoff) {
		body, err := t.get(ctx, events.LastID)
		if status, ok := errors.AsType[*StatusError](err); ok && status.Code < http.StatusInternalServerError && status.Code != http.StatusConflict {
			if opened { // otherwise the server just has no such stream
				_ = t.refusal(status)
			}
			return
		}
		if err == nil {
			_ = t.drain(&events, body, nil) // however it ends, it is opened again
			opened, pause = true, cmp.Or(events.Retry, relisten)
		}
		if !sleep(ctx, pause) {
			return
		}
	}
}

func (t *streamable) close() {
	if t.session.Load() != nil {
		ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
		defer cancel()
		if resp, err := t.do(ctx, http.MethodDelete, t.url, nil, t.identify); err == nil {
			_ = resp.Body.Close()
		}
	}
	t.pool.CloseIdleConnections()
}

// awaits reports whether x still lacks its response.
func (c *client) awaits(x *exchange) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open[x.id] != nil
}
