package browser

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/patchbay/patchbay/internal/text"
)

const maxNotes = 8

// events is what a tab's events have told about its main frame.
type events struct {
	frame cdp.FrameID

	mu       sync.Mutex
	state    loadState
	inFlight map[network.RequestID]bool // the requests that the current call has caused
	document network.RequestID
	answer   *string
	notes    []string
}

type loadState struct {
	loading   bool
	awaited   string // the URL of a document whose server has not yet answered
	failure   string // why the last document did not load
	requests  int    // how many are in flight
	documents int    // how many the tab has shown
}

// begin forgets earlier calls' requests, so that a long poll delays only one call.
func (e *events) begin() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.inFlight = map[network.RequestID]bool{}
}

// answerWith sets the answer to dialogs. With nil they are dismissed.
func (e *events) answerWith(answer *string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answer = answer
}

func (e *events) current() loadState {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.state.requests = len(e.inFlight)
	return e.state
}

func (e *events) observe(event any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch event := event.(type) {
	case *page.EventFrameStartedLoading:
		e.state.loading = e.state.loading || event.FrameID == e.frame
	case *page.EventFrameStoppedLoading:
		if event.FrameID == e.frame {
			e.state.loading, e.state.awaited = false, ""
		}
	case *page.EventFrameNavigated:
		if event.Frame.ID == e.frame {
			e.state.awaited = ""
			e.state.documents++
			clear(e.inFlight)
		}
	case *network.EventRequestWillBeSent:
		switch event.Type {
		case network.ResourceTypeDocument:
			if event.FrameID == e.frame {
				e.document, e.state.awaited = event.RequestID, event.Request.URL
			}
		case network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeScript:
			// A worker's script has no loader, and its end is reported elsewhere.
			if event.LoaderID != "" {
				e.inFlight[event.RequestID] = true
			}
		}
	case *network.EventLoadingFinished:
		delete(e.inFlight, event.RequestID)
	case *network.EventLoadingFailed:
		delete(e.inFlight, event.RequestID)
		if event.RequestID == e.document {
			e.state.failure = event.ErrorText
		}
	}
}

// reply decides how to close a dialog. Only a call that says so agrees to anything.
func (e *events) reply(dialog page.EventJavascriptDialogOpening) page.HandleJavaScriptDialogParams {
	e.mu.Lock()
	answer := e.answer
	e.mu.Unlock()
	if dialog.Type == page.DialogTypeBeforeunload {
		return page.HandleJavaScriptDialogParams{Accept: true}
	}
	reply, outcome := page.HandleJavaScriptDialogParams{}, "dismissed"
	if answer != nil {
		reply.Accept, reply.PromptText, outcome = true, cmp.Or(*answer, dialog.DefaultPrompt), "accepted"
	}
	e.note(fmt.Sprintf("A dialog (%s) said %q, and was %s.", dialog.Type, text.Clip(dialog.Message, 500), outcome))
	return reply
}

// note adds a line to the head of the next result.
func (e *events) note(note string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.notes) < maxNotes && !slices.Contains(e.notes, note) {
		e.notes = append(e.notes, note)
	}
}

func (e *events) takeNotes() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	notes := e.notes
	e.notes = nil
	return notes
}
