// Package markdown lays Markdown out for a terminal, while it is still arriving.
// No control sequence in the source reaches the terminal.
package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"github.com/patchbay/patchbay/internal/term"
)

const minWidth = 10

// A renderer turns the nodes of one source into lines.
type renderer struct{ source []byte }

// blocks lays out the children of parent.
func (r renderer) blocks(parent ast.Node, width int, spaced bool) []line {
	var lines []line
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if spaced && len(lines) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, r.block(n, max(width, minWidth))...)
	}
	return lines
}

func (r renderer) block(n ast.Node, width int) []line {
	switch n := n.(type) {
	case *ast.Heading:
		if n.Level == 1 {
			return r.inline(n, bold|underline).wrap(width)
		}
		return r.inline(n, bold).wrap(width)
	case *ast.Paragraph, *ast.TextBlock:
		return r.inline(n, 0).wrap(width)
	case *ast.Blockquote:
		bar := span{"│ ", dim}
		return indent(r.blocks(n, width-2, true), bar, bar)
	case *ast.List:
		return r.list(n, width)
	case *ast.ThematicBreak:
		return []line{{{strings.Repeat("─", min(width, 40)), dim}}}
	case *extast.Table:
		return r.table(n, width)
	case *ast.HTMLBlock:
		source := n.Lines().Value(r.source)
		if n.HasClosure() {
			source = append(source, n.ClosureLine.Value(r.source)...)
		}
		return verbatim(source, 0)
	default:
		return verbatim(n.Lines().Value(r.source), code)
	}
}

// verbatim neither wraps nor indents, so that code can be copied.
func verbatim(source []byte, s style) (lines []line) {
	for text := range strings.Lines(term.Safe(string(source))) {
		lines = append(lines, line{{strings.TrimSuffix(text, "\n"), s}})
	}
	return lines
}

func (r renderer) list(list *ast.List, width int) (lines []line) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", number)
			number++
		}
		body := r.blocks(item, width-term.Width(marker), false)
		if len(body) == 0 {
			body = []line{nil}
		}
		lines = append(lines, indent(body, span{marker, 0}, span{strings.Repeat(" ", term.Width(marker)), 0})...)
	}
	return lines
}

func indent(lines []line, first, rest span) []line {
	for i := range lines {
		lines[i], first = slices.Insert(lines[i], 0, first), rest
	}
	return lines
}

// inline returns the text under parent as one line, with a line feed for each break.
func (r renderer) inline(parent ast.Node, s style) (l line) {
	add := func(text []byte, s style) { l = append(l, span{term.Safe(string(text)), s}) }
	link := func(n ast.Node, target []byte) {
		label := r.inline(n, s|underline)
		if l = append(l, label...); label.plain() != string(target) {
			add(fmt.Appendf(nil, " (%s)", target), s|dim)
		}
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			text := n.Value(r.source)
			if !n.IsRaw() {
				text = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(text)))
			}
			if add(text, s); n.SoftLineBreak() || n.HardLineBreak() {
				add([]byte("\n"), s)
			}
		case *ast.CodeSpan:
			l = append(l, r.inline(n, s|code)...)
		case *ast.Emphasis:
			l = append(l, r.inline(n, s|[]style{italic, bold}[n.Level-1])...)
		case *ast.Link:
			link(n, n.Destination)
		case *ast.Image:
			link(n, n.Destination)
		case *ast.AutoLink:
			add(n.Label(r.source), s|underline)
		case *ast.RawHTML:
			add(n.Segments.Value(r.source), s)
		default:
			l = append(l, r.inline(n, s)...)
		}
	}
	return l
}

func (r renderer) table(table *extast.Table, width int) (lines []line) {
	const gap = 2
	var rows [][]line
	widths := make([]int, len(table.Alignments))
	for row, s := table.FirstChild(), bold; row != nil; row, s = row.NextSibling(), 0 {
		cells := make([]line, len(widths))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			cells[i] = r.inline(cell, s)
			widths[i] = min(width, max(widths[i], term.Width(cells[i].plain())))
		}
		rows = append(rows, cells)
	}
	total := gap * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	for ; total > width && slices.Max(widths) > 2; total-- { // the widest column gives way
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	for i, cells := range rows {
		wrapped, height := make([][]line, len(cells)), 0
		for j, cell := range cells {
			wrapped[j] = cell.wrap(widths[j])
			height = max(height, len(wrapped[j]))
		}
		for y := range height {
			var l line
			owed := 0 // spaces, which are written only if text follows
			for j, cell := range wrapped {
				room := widths[j]
				if y < len(cell) {
					room -= term.Width(cell[y].plain())
					if table.Alignments[j] == extast.AlignRight {
						owed, room = owed+room, 0
					}
					l, owed = append(append(l, span{strings.Repeat(" ", max(owed, 0)), 0}), cell[y]...), 0
				}
				owed += room + gap
			}
			lines = append(lines, l)
		}
		if i == 0 {
			lines = append(lines, line{{strings.Repeat("─", total), dim}})
		}
	}
	return lines
}
