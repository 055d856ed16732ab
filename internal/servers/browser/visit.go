package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/text"
)

const (
	loadLimit = 20 * time.Second // for a page to load, after which it is read as it stands
	readLimit = 15 * time.Second // for a page to let itself be read
)

// A visit is what one call does: it opens a URL, acts or does neither, waits
// for the page to settle, and looks at it.
type visit struct {
	url     string
	act     func(context.Context, *tab) error
	waitFor string
	view    func(context.Context, *tab) (string, error)
}

// visit returns the page's title and address, notes on what happened, and the view.
func (p *profile) visit(ctx context.Context, v visit) (string, error) {
	p.proxy.takeFailures()
	t, err := p.load(ctx, v)
	failures := p.proxy.takeFailures()
	if failed, ok := errors.AsType[*loadError](err); ok {
		return "", failed.explain(failures)
	}
	if err != nil {
		return "", err
	}
	ctx, cancel := within(ctx, readLimit)
	defer cancel()
	page, err := t.describe(ctx)
	var body string
	if err == nil {
		body, err = v.view(ctx, t)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		p.closeTabs(len(p.tabs) - 1)
		return "", errors.New("the page does not respond: its scripts never finish, or it has crashed. It was closed, and other pages can be opened")
	}
	if err != nil {
		return "", err
	}
	head := append([]string{page}, t.events.takeNotes()...)
	if note := refusalNote(failures); note != "" {
		head = append(head, note)
	}
	return strings.TrimSpace(strings.Join(head, "\nNote: ") + "\n\n" + body), nil
}

// load does all of a visit but its view, and returns the tab that is then in front.
func (p *profile) load(ctx context.Context, v visit) (*tab, error) {
	pick := p.frontTab
	if v.url != "" {
		pick, v.act = p.firstTab, func(ctx context.Context, t *tab) error { return t.navigate(ctx, v.url) }
	}
	t, err := pick(ctx)
	if err != nil {
		return nil, err
	}
	patience, cancel := within(ctx, loadLimit)
	defer cancel()
	t.events.begin()
	defer t.events.answerWith(nil)
	if v.act != nil {
		// An action that the page is slow to acknowledge has still been done.
		if err := v.act(patience, t); err != nil && patience.Err() == nil {
			return nil, err
		}
		t.stirred = time.Now()
	}
	t.settle(patience, v.waitFor)

	ctx, cancel = within(ctx, readLimit)
	defer cancel()
	front, err := p.frontTab(ctx)
	if err != nil {
		return nil, fmt.Errorf("the page closed itself, or opened a tab that does not respond: %w", err)
	}
	if front != t {
		front.events.note("This is another tab: the page opened one, or closed its own.")
		front.stirred = time.Now()
		front.settle(patience, v.waitFor)
	}
	return front, front.arrived(ctx)
}

// within limits a wait, and leaves a third of the call's time for what follows it.
func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)*2/3)
	}
	return context.WithTimeout(ctx, limit)
}

// A loadError says that the browser could not show a URL.
type loadError struct{ url, reason string }

func (e *loadError) Error() string {
	return fmt.Sprintf("%s did not load: %s. Check the address, or try again later", text.Clip(e.url, 200), e.reason)
}

// explain puts the proxy's reason, if it has one, in place of the browser's.
func (e *loadError) explain(failures map[string]error) error {
	u, err := url.Parse(e.url)
	if err != nil {
		return e
	}
	port, _ := portOf(u)
	switch cause := failures[endpoint(u.Hostname(), port)].(type) { //nolint:errorlint // The proxy unwraps refusals.
	case nil:
		return e
	case *refusal:
		return fmt.Errorf("the page leads to %s, and %w", text.Clip(e.url, 200), cause)
	default:
		return &loadError{e.url, cause.Error()}
	}
}

func refusalNote(failures map[string]error) string {
	maps.DeleteFunc(failures, func(_ string, err error) bool {
		_, refused := errors.AsType[*refusal](err)
		return !refused
	})
	if len(failures) == 0 {
		return ""
	}
	hosts := text.Clip(text.List(slices.Sorted(maps.Keys(failures)), "and"), 300)
	return "The page's requests to " + hosts + " were refused: not a public address, and not in `allow`."
}
