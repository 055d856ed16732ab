package browser

import (
	"context"
	_ "embed" // for the scripts that run in pages
	"fmt"
	"net/http"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/patchbay/patchbay/internal/text"
)

const (
	maxHTML        = 4_000_000 // characters of a page's visible content
	maxImageHeight = 8000      // pixels; models' APIs refuse more
)

//go:embed js/visible.js
var visibleScript string

// describe returns the lines that head every result.
func (t *tab) describe(ctx context.Context) (string, error) {
	info, err := inspect[struct {
		Title, URL string
		Status     int
	}](ctx, t, `() => ({Title: document.title, URL: location.href, Status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0})`)
	head := "URL: " + text.Clip(info.URL, 2000)
	if info.Title != "" {
		head = "Title: " + text.Clip(info.Title, 300) + "\n" + head
	}
	if info.Status >= http.StatusBadRequest {
		head += fmt.Sprintf("\nStatus: %d %s", info.Status, http.StatusText(info.Status))
	}
	return head, err
}

// markdown returns what a person could read on the page.
func markdown(ctx context.Context, t *tab) (string, error) {
	visible, err := inspect[struct {
		HTML, Type string
		Cut        bool
	}](ctx, t, visibleScript, maxHTML)
	if err != nil {
		return "", err
	}
	if visible.Cut {
		t.events.note("The page is too long, and its end is left out.")
	}
	body, err := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled), // A model reads this; nothing renders it.
		converter.WithPlugins(
			base.NewBasePlugin(),
			commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false), commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
			strikethrough.NewStrikethroughPlugin(),
			table.NewTablePlugin(table.WithHeaderPromotion(true), table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
		),
	).ConvertString(visible.HTML)
	if strings.TrimSpace(body) == "" {
		t.events.note("The page (" + visible.Type + ") has no text to read. A screenshot shows what it looks like.")
	}
	return body, err
}

func (t *tab) screenshot(ctx context.Context, fullPage bool) ([]byte, error) {
	var params page.CaptureScreenshotParams
	if fullPage {
		layout, err := cdp.Call(ctx, t, page.GetLayoutMetrics, cdp.Empty{})
		if err != nil {
			return nil, err
		}
		height := layout.CSSContentSize.Height
		if height > maxImageHeight {
			t.events.note(fmt.Sprintf("The page is %.0f pixels high, and the picture shows the first %d.", height, maxImageHeight))
		}
		params.CaptureBeyondViewport = new(true)
		params.Clip = &page.Viewport{Width: screenWidth, Height: min(height, maxImageHeight), Scale: 1}
	}
	shot, err := cdp.Call(ctx, t, page.CaptureScreenshot, params)
	return shot.Data, err
}
