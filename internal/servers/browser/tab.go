package browser

import (
	"cmp"
	"context"
	_ "embed" // for the scripts that run in pages
	"fmt"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

const (
	screenWidth, screenHeight = 1280, 800

	pollInterval = 40 * time.Millisecond
	quietTime    = 120 * time.Millisecond // for a page to count as settled, since not all that can change it can be seen coming
	busyLimit    = 4 * time.Second        // after loading, for a page that never goes quiet
	probeLimit   = 2 * time.Second
)

//go:embed js/activity.js
var activityScript string

// A tab is one page of a profile.
type tab struct {
	*chromedp.Target
	events  events
	refs    refs
	stirred time.Time       // when it was last acted on, or seen to be busy
	gone    <-chan struct{} // closed when the tab is
	detach  context.CancelFunc
	dialogs sync.WaitGroup
}

func attachTab(ctx context.Context, browser *chromium, id target.ID, lastRef *int) (*tab, error) {
	t := &tab{events: events{frame: cdp.FrameID(id)}, refs: refs{last: lastRef}}
	t.events.begin()
	var life context.Context
	life, t.detach = chromedp.NewContext(browser.tabs, chromedp.WithTargetID(id), chromedp.WithListener(t.events.observe))
	// The tab lives as long as the context of its first action, so that cannot be the call's.
	defer context.AfterFunc(ctx, t.detach)()
	err := chromedp.Do(life, chromedp.EmulateViewport(screenWidth, screenHeight))
	if err == nil {
		t.Target = chromedp.FromContext(life).Target
		t.gone, _ = chromedp.Detached(life)
		t.answerDialogs(life)
		err = t.prepare(ctx)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *tab) prepare(ctx context.Context) error {
	if _, err := cdp.Call(ctx, t, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
		return err
	}
	_, err := cdp.Call(ctx, t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: activityScript, RunImmediately: new(true)})
	return err
}

// answerDialogs closes each dialog at once, since a page does nothing while one is open.
func (t *tab) answerDialogs(life context.Context) {
	opened := cdp.Events(life, t, page.JavascriptDialogOpening)
	t.dialogs.Go(func() {
		for dialog := range opened {
			_, _ = cdp.Call(life, t, page.HandleJavaScriptDialog, t.events.reply(dialog))
		}
	})
}

func (t *tab) close() {
	t.detach()
	t.dialogs.Wait()
}

func (t *tab) responds(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	return t.holds(ctx, "true")
}

func (t *tab) navigate(ctx context.Context, url string) error {
	result, err := cdp.Call(ctx, t, page.Navigate, page.NavigateParams{URL: url})
	switch {
	case result.IsDownload:
		return fmt.Errorf("%s is a file to download, not a page, and the browser saves no files", url)
	case result.ErrorText == "net::ERR_ABORTED": // as for status 204, which leaves the old page in place
		return &loadError{url, "the server sent no page"}
	}
	return err // Other failures show an error page, which arrived reports.
}

// settle waits until the page has loaded, shows waitFor and has been quiet for a while, or until ctx ends.
// Quiet from before the call counts, so a page that nothing has stirred is read at once.
func (t *tab) settle(ctx context.Context, waitFor string) {
	shown := "document.readyState === 'complete'"
	if waitFor != "" {
		shown = fmt.Sprintf("document.body.innerText.toLowerCase().includes(%s.toLowerCase())", rawjson.Quote(waitFor))
	}
	for loaded := time.Now(); ; {
		pause := pollInterval
		switch state := t.events.current(); {
		case state.loading && waitFor == "" || state.awaited != "" || !t.holds(ctx, shown):
			loaded, t.stirred = time.Now(), time.Now()
		case time.Since(loaded) > busyLimit:
			if state.requests > 0 {
				t.events.note("The page is still waiting for data, and is shown as it stands.")
			}
			return
		case state.requests > 0:
			t.stirred = time.Now()
		default:
			quiet := t.quietFor(ctx)
			if quiet >= quietTime {
				return
			}
			pause = min(pause, quietTime-quiet)
		}
		select {
		case <-time.After(pause):
		case <-t.gone:
			return
		case <-ctx.Done():
			if waitFor != "" {
				t.events.note(fmt.Sprintf("The text %q did not appear.", waitFor))
			}
			t.events.note("The page has not finished loading, and is shown as it stands.")
			return
		}
	}
}

// quietFor returns how long ago the tab was last stirred, or its page last changed.
func (t *tab) quietFor(ctx context.Context) time.Duration {
	asked := time.Now()
	// A page without the script, such as an error page, gives no number.
	idle, err := time.ParseDuration(t.evaluate(ctx, "window[Symbol.for('patchbay.idle')]()") + "ms")
	if changed := time.Now().Add(-idle); err == nil && changed.After(t.stirred) {
		t.stirred = changed
	}
	return asked.Sub(t.stirred)
}

// arrived reports a document that did not come, or that the browser replaced with an error page.
func (t *tab) arrived(ctx context.Context) error {
	state := t.events.current()
	if state.awaited != "" {
		_, _ = cdp.Call(ctx, t, page.StopLoading, cdp.Empty{})
		return &loadError{state.awaited, "the server did not answer in time"}
	}
	// If the page cannot say, the attempt to read it will tell why.
	if tree, err := cdp.Call(ctx, t, page.GetFrameTree, cdp.Empty{}); err == nil && tree.FrameTree.Frame.UnreachableURL != "" {
		return &loadError{tree.FrameTree.Frame.UnreachableURL, cmp.Or(state.failure, "the browser shows an error page")}
	}
	return nil
}

// holds reports whether a condition is true among the page's own scripts.
func (t *tab) holds(ctx context.Context, condition string) bool {
	return t.evaluate(ctx, condition) == "true"
}

// evaluate returns the JSON of a number or a truth value, or "" if there is none.
func (t *tab) evaluate(ctx context.Context, expression string) string {
	reply, err := cdp.Call(ctx, t, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, Silent: new(true)})
	if err != nil {
		return ""
	}
	return string(reply.Result.Value)
}

// inspect calls a function on the page's document, apart from the page's own
// scripts, so that what they have redefined cannot mislead it.
func inspect[T any](ctx context.Context, t *tab, function string, args ...any) (T, error) {
	world, err := cdp.Call(ctx, t, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: t.events.frame, WorldName: "patchbay"})
	if err != nil {
		return *new(T), err
	}
	return call[T](ctx, t, runtime.CallFunctionOnParams{FunctionDeclaration: function, ExecutionContextID: world.ExecutionContextID}, args...)
}

// call runs a function in the page. Its arguments travel as values, never as code.
func call[T any](ctx context.Context, t *tab, params runtime.CallFunctionOnParams, args ...any) (result T, err error) {
	params.ReturnByValue = new(true)
	for _, arg := range args {
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: rawjson.Of(arg)})
	}
	reply, err := cdp.Call(ctx, t, runtime.CallFunctionOn, params)
	if err != nil {
		return result, err
	}
	if reply.ExceptionDetails != nil {
		return result, fmt.Errorf("a script failed in the page: %s", reply.Result.Description)
	}
	err = json.Unmarshal(reply.Result.Value, &result, jsontext.AllowInvalidUTF8(true))
	return result, err
}
