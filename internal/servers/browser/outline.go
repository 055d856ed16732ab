package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// maxOutlineText is how much of one name or value an outline shows.
const maxOutlineText = 200

// refs numbers the elements of one document. An element keeps its number from
// one outline to the next.
type refs struct {
	last     *int
	document int // as counted by [loadState]
	byNode   map[cdp.BackendNodeID]int
	nodes    map[int]cdp.BackendNodeID
}

// references returns the numbers for the document that the tab now shows.
func (t *tab) references() *refs {
	if now := t.events.current().documents; t.refs.nodes == nil || t.refs.document != now {
		t.refs = refs{last: t.refs.last, document: now, byNode: map[cdp.BackendNodeID]int{}, nodes: map[int]cdp.BackendNodeID{}}
	}
	return &t.refs
}

func (r *refs) of(node cdp.BackendNodeID) int {
	if r.byNode[node] == 0 {
		*r.last++
		r.byNode[node], r.nodes[*r.last] = *r.last, node
	}
	return r.byNode[node]
}

// outline returns the page's accessibility tree, less the nodes that tell nothing.
func outline(ctx context.Context, t *tab) (string, error) {
	o := outliner{tab: t, refs: t.references()}
	err := o.frame(ctx, t.events.frame, 0)
	return o.String(), err
}

type outliner struct {
	strings.Builder
	tab  *tab
	refs *refs
}

func (o *outliner) frame(ctx context.Context, id cdp.FrameID, depth int) error {
	tree, err := cdp.Call(ctx, o.tab, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{FrameID: id})
	if err != nil || len(tree.Nodes) == 0 {
		return err
	}
	nodes := make(map[accessibility.NodeID]*accessibility.Node, len(tree.Nodes))
	for _, n := range tree.Nodes {
		nodes[n.NodeID] = n
	}
	var walk func(n *accessibility.Node, depth int, said string)
	walk = func(n *accessibility.Node, depth int, said string) {
		if line := lineFor(n, said); line != "" {
			fmt.Fprintf(o, "%*s[%d] %s\n", depth, "", o.refs.of(n.BackendDOMNodeID), line)
			depth, said = depth+1, valueOf(n.Name)
		}
		if valueOf(n.Role) == "Iframe" {
			o.innerFrame(ctx, n, depth)
		}
		if property(n, "editable") != "" && n.Value != nil {
			return // Its children only spell out its value.
		}
		for _, id := range n.ChildIDs {
			if child := nodes[id]; child != nil {
				walk(child, depth, said)
			}
		}
	}
	walk(tree.Nodes[0], depth, "")
	return nil
}

func (o *outliner) innerFrame(ctx context.Context, n *accessibility.Node, depth int) {
	element, err := cdp.Call(ctx, o.tab, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: n.BackendDOMNodeID})
	if err != nil || element.Node.FrameID == "" || o.frame(ctx, element.Node.FrameID, depth) != nil {
		fmt.Fprintf(o, "%*s(from another site: open its URL to use it)\n", depth, "")
	}
}

// lineFor describes a node, or returns "" if it adds nothing to what its parent's line said.
func lineFor(n *accessibility.Node, said string) string {
	role, name := valueOf(n.Role), valueOf(n.Name)
	quoted := func(s string) string { return string(rawjson.Quote(text.Clip(s, maxOutlineText))) }
	switch {
	case n.Ignored || n.BackendDOMNodeID == 0 || slices.Contains([]string{"RootWebArea", "InlineTextBox", "ListMarker", "LineBreak"}, role):
		return ""
	case role == "StaticText":
		if strings.Contains(said, name) {
			return ""
		}
		return quoted(name)
	case name == "" && property(n, "focusable") != "true" && !slices.Contains([]string{
		"alert", "alertdialog", "dialog", "form", "Iframe", "main", "navigation", "row", "table",
		"button", "checkbox", "combobox", "menuitem", "radio", "switch", "tab", "textbox",
	}, role):
		return ""
	}
	words := []string{strings.ToLower(role)}
	if name != "" {
		words = append(words, quoted(name))
	}
	if value := valueOf(n.Value); value != "" {
		words = append(words, "=", quoted(value))
	}
	for _, state := range []string{"checked", "pressed", "selected", "expanded", "disabled", "required", "invalid"} {
		if value := property(n, state); value == "true" {
			words = append(words, state)
		} else if value == "mixed" {
			words = append(words, "partly", state)
		}
	}
	return strings.Join(words, " ")
}

func property(n *accessibility.Node, name string) string {
	for _, p := range n.Properties {
		if string(p.Name) == name {
			return valueOf(p.Value)
		}
	}
	return ""
}

func valueOf(v *accessibility.Value) string {
	if v == nil || len(v.Value) == 0 {
		return ""
	}
	return text.OneLine(rawjson.Plain(v.Value))
}
