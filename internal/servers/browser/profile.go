package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

var errNoPage = errors.New("no page is open. Open one first")

// A client is the state of one session. Its calls take turns, since they share a page.
type client struct {
	mu      sync.Mutex
	profile *profile // nil until a page is opened
}

// Close discards the client's profile.
func (c *client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.discard()
	return nil
}

func (c *client) discard() {
	if c.profile != nil {
		c.profile.close()
		c.profile = nil
	}
}

// A profile is one client's cookies, storage and tabs. None of it is written to disk.
type profile struct {
	launcher *launcher
	browser  *chromium
	proxy    *proxy
	id       cdp.BrowserContextID
	tabs     []*tab // the last is in use, and each was opened from one before it
	lastRef  int    // references never repeat, so that an old one cannot name a new element
}

func newProfile(ctx context.Context, l *launcher, g guard) (*profile, error) {
	proxy, err := startProxy(g)
	if err != nil {
		return nil, fmt.Errorf("the browser needs a port on 127.0.0.1 for its address guard: %w", err)
	}
	browser, err := l.acquire(ctx)
	if err != nil {
		proxy.close()
		return nil, err
	}
	p := &profile{launcher: l, browser: browser, proxy: proxy}
	created, err := cdp.Call(ctx, browser, target.CreateBrowserContext, target.CreateBrowserContextParams{
		ProxyServer:     proxy.url(),
		ProxyBypassList: "<-loopback>", // By default, loopback and link-local addresses skip a proxy.
	})
	if p.id = created.BrowserContextID; err == nil {
		_, err = cdp.Call(ctx, browser, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: p.id})
	}
	if err != nil {
		p.close()
		return nil, fmt.Errorf("the browser cannot make a private profile, which a company policy may forbid: %w", err)
	}
	return p, nil
}

func (p *profile) close() {
	ctx, cancel := context.WithTimeout(context.Background(), exitGrace)
	defer cancel()
	_, _ = cdp.Call(ctx, p.browser, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: p.id})
	p.closeTabs(0)
	p.proxy.close()
	p.launcher.release(p.browser)
}

// closeTabs closes all but the first n tabs.
func (p *profile) closeTabs(n int) {
	for len(p.tabs) > n {
		p.tabs[len(p.tabs)-1].close()
		p.tabs = p.tabs[:len(p.tabs)-1]
	}
}

// firstTab returns the tab to open a page in. That is the same one each time,
// which keeps its session storage, unless its page has hung or crashed.
func (p *profile) firstTab(ctx context.Context) (*tab, error) {
	p.closeTabs(1)
	if len(p.tabs) == 1 && p.tabs[0].responds(ctx) {
		return p.tabs[0], nil
	}
	p.closeTabs(0)
	created, err := cdp.Call(ctx, p.browser, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: p.id})
	if err != nil {
		return nil, err
	}
	return p.attach(ctx, created.TargetID)
}

// frontTab returns the tab that a person would now see: one that the page has
// just opened, or else the latest that has not closed itself.
func (p *profile) frontTab(ctx context.Context) (*tab, error) {
	all, err := cdp.Call(ctx, p.browser, target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return nil, err
	}
	var open []target.ID
	for _, info := range all.TargetInfos {
		if info.BrowserContextID == p.id && info.Type == "page" && info.Subtype == "" {
			open = append(open, info.TargetID)
		}
	}
	for len(p.tabs) > 0 && !slices.Contains(open, p.tabs[len(p.tabs)-1].TargetID) {
		p.closeTabs(len(p.tabs) - 1)
	}
	for _, id := range open {
		if !slices.ContainsFunc(p.tabs, func(t *tab) bool { return t.TargetID == id }) {
			return p.attach(ctx, id)
		}
	}
	if len(p.tabs) == 0 {
		return nil, errNoPage
	}
	return p.tabs[len(p.tabs)-1], nil
}

func (p *profile) attach(ctx context.Context, id target.ID) (*tab, error) {
	t, err := attachTab(ctx, p.browser, id, &p.lastRef)
	if err != nil {
		return nil, err
	}
	p.tabs = append(p.tabs, t)
	return t, nil
}
