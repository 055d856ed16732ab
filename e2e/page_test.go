package e2e

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/patchbay/patchbay/internal/testpeer"
)

// A page is a tab of a headless Chromium with a profile of its own. Any exception
// in it fails the test, and so does anything that its content security policy blocks.
type page struct {
	t   testing.TB
	ctx context.Context
}

// browsers lets only two run at a time, so that they do not starve the other tests.
var browsers = make(chan struct{}, 2)

func openPage(t testing.TB, url string) *page {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testpeer.Program(t, "chromium")),
		chromedp.WindowSize(1360, 900), chromedp.StartTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	browsers <- struct{}{}
	allocator, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	messages := chromedp.Console(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Type == "error" && m.Source != "network" {
				t.Errorf("the page reported: %s", m)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		watching.Wait()
		<-browsers
	})
	p := &page{t, ctx}
	p.do(chromedp.Navigate(url))
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	check(p.t, chromedp.Do(ctx, steps...))
}

// eval returns the value of a script as text, or its error, as when the page is loading.
func (p *page) eval(script string) string {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string](`(async () => String(await (`+script+`)))()`, chromedp.EvalAwaitPromise))
	if err != nil {
		return "failed: " + err.Error()
	}
	return value
}

// await waits until a script's value matches pattern.
func (p *page) await(script, pattern string) string {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got := p.eval(script)
		if regexp.MustCompile(pattern).MatchString(got) {
			return got
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("%s is %q, want a match of %s. The page shows:\n%s", script, got, pattern, p.eval(`document.body.innerText`))
		}
	}
}

// shows waits until the text that is seen in the selected elements, on one line, matches pattern.
func (p *page) shows(selector, pattern string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText).join(" ").replace(/\s+/g, " ")`, selector), pattern)
}

// click clicks with the mouse on the first selected element that has the given text in it.
func (p *page) click(selector, text string) {
	p.t.Helper()
	var x, y float64
	_, err := fmt.Sscan(p.await(fmt.Sprintf(`[[...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.innerText.includes(%q))].map(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2].join(" ");
	})`, selector, text), `^[\d.]+ [\d.]+$`), &x, &y)
	check(p.t, err)
	p.do(chromedp.MouseClickXY(x, y))
}

// press sends keys to whatever has the focus. A final Enter is one event, as from a
// keyboard: chromedp would type its line break even after the page has taken the key.
func (p *page) press(keys string) {
	p.t.Helper()
	keys, enter := strings.CutSuffix(keys, kb.Enter)
	if p.do(chromedp.KeyEvent(keys)); enter {
		down := kb.Encode('\r')[0]
		down.Text = kb.Enter
		_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *down)
		check(p.t, err)
	}
}

// enter types text in place of what a field holds.
func (p *page) enter(selector, text string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`[document.querySelector(%q)].map(e => (e.focus(), e.select?.(), true))`, selector), `^true$`)
	p.press(text)
}

func (p *page) visit(hash string) {
	p.t.Helper()
	p.shows("nav", "Calls")
	p.eval(fmt.Sprintf(`location.hash === %[1]q || new Promise(shown => (addEventListener("hashchange", shown), location.hash = %[1]q))`, hash))
}
