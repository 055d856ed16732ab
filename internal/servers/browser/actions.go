package browser

import (
	"context"
	_ "embed" // for the scripts that run in pages
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/patchbay/patchbay/tool"
)

//go:embed js/element.js
var elementScript string

func (b *server) addActions(s *tool.Server) {
	tool.Add(s, tool.Spec{
		Name:        "outline",
		Description: "List the open page's elements, each with a [ref] number. Use it before click, type or select, which return the new outline.",
		ReadOnly:    true, OpenWorld: true,
	}, func(ctx context.Context, _ struct{}) (string, error) {
		return b.visit(ctx, visit{view: outline})
	})
	tool.Add(s, tool.Spec{
		Name:        "read",
		Description: "Return the open page as Markdown without reloading it. Use it to read a result after acting.",
		ReadOnly:    true, OpenWorld: true,
	}, func(ctx context.Context, _ struct{}) (string, error) {
		return b.visit(ctx, visit{view: markdown})
	})
	addAction[clickArgs](s, b, "click", "Click an element. Use it for links, buttons, checkboxes and menus.")
	addAction[typeArgs](s, b, "type", "Replace the text of a field. Use it to fill in a form or search box.")
	addAction[selectArgs](s, b, "select", "Choose an option. Use it for a drop-down list.")
	addAction[pressArgs](s, b, "press", "Press a key in the open page. Use it to close a pop-up, move in a menu or scroll.")
}

// An action is the arguments of a tool that changes the page.
type action interface {
	do(context.Context, *tab) error
}

func addAction[In action](s *tool.Server, b *server, name, description string) {
	tool.Add(s, tool.Spec{Name: name, Description: description, OpenWorld: true}, func(ctx context.Context, in In) (string, error) {
		return b.visit(ctx, visit{act: in.do, view: outline})
	})
}

type clickArgs struct {
	Ref    int    `json:"ref" jsonschema:"number from the outline"`
	Accept bool   `json:"accept,omitempty" jsonschema:"say OK if a dialog asks"`
	Answer string `json:"answer,omitempty" jsonschema:"text for a prompt dialog"`
}

func (in clickArgs) do(ctx context.Context, t *tab) error {
	node, next, err := t.element(ctx, in.Ref, "click", "")
	if err != nil || next == "done" {
		return err
	}
	boxes, err := cdp.Call(ctx, t, dom.GetContentQuads, dom.GetContentQuadsParams{BackendNodeID: node})
	if err != nil || len(boxes.Quads) == 0 {
		return fmt.Errorf("element %d is not visible, so it cannot be clicked. Get the outline again", in.Ref)
	}
	if in.Accept || in.Answer != "" {
		t.events.answerWith(&in.Answer)
	}
	corners := boxes.Quads[0]
	x, y := (corners[0]+corners[4])/2, (corners[1]+corners[5])/2
	if _, err := chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y)(ctx, t.Target); err != nil {
		return err
	}
	_, err = chromedp.MouseClickXY(x, y)(ctx, t.Target)
	return err
}

type typeArgs struct {
	Ref    int    `json:"ref" jsonschema:"number from the outline"`
	Text   string `json:"text" jsonschema:"new content"`
	Submit bool   `json:"submit,omitempty" jsonschema:"then press Enter"`
}

func (in typeArgs) do(ctx context.Context, t *tab) error {
	_, next, err := t.element(ctx, in.Ref, "type", in.Text)
	switch {
	case err != nil || next == "done":
	case in.Text == "":
		err = t.press(ctx, kb.Delete)
	default:
		_, err = cdp.Call(ctx, t, input.InsertText, input.InsertTextParams{Text: in.Text})
	}
	if err == nil && in.Submit {
		err = t.press(ctx, kb.Enter)
	}
	return err
}

type selectArgs struct {
	Ref    int    `json:"ref" jsonschema:"the list's number"`
	Option string `json:"option" jsonschema:"its label or value"`
}

func (in selectArgs) do(ctx context.Context, t *tab) error {
	_, _, err := t.element(ctx, in.Ref, "select", in.Option)
	return err
}

type pressArgs struct {
	Key string `json:"key" jsonschema:"key name" enum:"Enter,Escape,Tab,ArrowUp,ArrowDown,PageUp,PageDown,End"`
}

func (in pressArgs) do(ctx context.Context, t *tab) error {
	return t.press(ctx, map[string]string{
		"Enter": kb.Enter, "Escape": kb.Escape, "Tab": kb.Tab, "ArrowUp": kb.ArrowUp, "ArrowDown": kb.ArrowDown,
		"PageUp": kb.PageUp, "PageDown": kb.PageDown, "End": kb.End,
	}[in.Key])
}

func (t *tab) press(ctx context.Context, key string) error {
	_, err := chromedp.KeyEvent(key)(ctx, t.Target)
	return err
}

// element runs the page's side of an action on the element that ref names. It
// returns "done", or "ready" if mouse or keyboard must do the rest.
func (t *tab) element(ctx context.Context, ref int, action, value string) (cdp.BackendNodeID, string, error) {
	node := t.references().nodes[ref]
	resolved, err := cdp.Call(ctx, t, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node})
	if err != nil {
		return 0, "", fmt.Errorf("the page has no element %d now. Get the outline again, and use a number from it", ref)
	}
	state, err := call[string](ctx, t, runtime.CallFunctionOnParams{FunctionDeclaration: elementScript, ObjectID: resolved.Object.ObjectID}, action, value)
	if err == nil && state != "done" && state != "ready" {
		err = fmt.Errorf("element %d %s", ref, state)
	}
	return node, state, err
}
