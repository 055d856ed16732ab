package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/patchbay/patchbay/internal/weburl"
	"github.com/patchbay/patchbay/internal/wire"
)

// eventSource is the HTTP+SSE transport of revision 2024-11-05: one stream
// brings all messages, and its first event says where to post them.
type eventSource struct {
	endpoint
	// postTo is set by the first request, which is initialize.
	postTo string
}

func (t *eventSource) send(ctx context.Context, m *wire.Message, x *exchange) error {
	if x == nil {
		return t.post(ctx, m)
	}
	if t.postTo == "" {
		if err := t.open(ctx); err != nil {
			return err
		}
	}
	t.carry(x, func(ctx context.Context) error { return t.post(ctx, m) })
	return nil
}

func (t *eventSource) open(ctx context.Context) error {
	c := t.client
	defer context.AfterFunc(ctx, func() { c.lose(context.Cause(ctx)) })()
	resp, err := t.do(c.ctx, http.MethodGet, t.url, nil, nil)
	if err != nil {
		return err
	}
	context.AfterFunc(c.ctx, func() { _ = resp.Body.Close() })
	if resp.StatusCode != http.StatusOK || mediaType(resp) != typeEvents {
		return t.unexpected(resp)
	}
	events := new(wire.EventReader)
	events.Reset(resp.Body)
	first, err := events.Next()
	if err != nil || first.Name != "endpoint" {
		return errors.New("its event stream does not start with an endpoint")
	}
	target, err := resp.Request.URL.Parse(strings.TrimSpace(string(first.Data)))
	if err != nil || !weburl.SameOrigin(target, resp.Request.URL) {
		return fmt.Errorf("it wants messages posted to %q, which is on another origin", first.Data)
	}
	t.postTo = target.String()
	c.spawn(func() {
		for {
			event, err := events.Next()
			if err != nil {
				c.lose(fmt.Errorf("its event stream ended (%w)", err))
				return
			}
			if event.Name == "" || event.Name == "message" {
				c.receive(event.Data, nil)
			}
		}
	})
	return nil
}

func (t *eventSource) post(ctx context.Context, m *wire.Message) error {
	resp, err := t.do(ctx, http.MethodPost, t.postTo, m, nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	switch status := t.unexpected(resp); {
	case status.Code == http.StatusNotFound:
		t.client.retire()
		return fmt.Errorf("%w: %w", errNotSent, status)
	case status.Code >= http.StatusMultipleChoices:
		return status
	}
	return nil
}

func (t *eventSource) close() { t.pool.CloseIdleConnections() }
