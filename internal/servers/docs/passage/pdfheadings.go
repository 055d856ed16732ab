package passage

import (
	"maps"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/responses"
)

// pass gives the lines to s. A PDF marks no headings, so they are the lines that
// its outline names or, if it has none, those in larger type than the body's.
func (f *pdfFile) pass(s *splitter) {
	levels := levelsBySize(f.lines)
	for i := 0; i < len(f.lines); i++ {
		line := f.lines[i]
		if i > 0 && f.lines[i-1].page != line.page {
			s.flush()
		}
		level := levels[line.size]
		for _, next := range f.lines[i+1:] { // A heading may wrap.
			if level == 0 || next.size != line.size || next.page != line.page || len(line.text) > maxPassageBytes {
				break
			}
			line.text += " " + next.text
			i++
		}
		if level = max(level, f.outline.take(line.page-1, line.text)); level > 0 {
			s.heading(level, line.text, line.page)
		} else {
			s.line(line.text, line.page)
		}
	}
}

// levelsBySize returns the level of heading for each size of type that is a tenth or more above the commonest.
func levelsBySize(lines []pdfLine) map[int]int {
	bytes := map[int]int{}
	for _, line := range lines {
		bytes[line.size] += len(line.text)
	}
	sizes, body := slices.Sorted(maps.Keys(bytes)), 0
	for _, size := range sizes {
		if bytes[size] > bytes[body] {
			body = size
		}
	}
	levels := map[int]int{}
	for _, size := range slices.Backward(sizes) {
		if body > 0 && size*10 >= body*11 {
			levels[size] = len(levels) + 1
		}
	}
	return levels
}

// bookmarks are the levels of the headings in a PDF's outline.
type bookmarks map[bookmark]int

type bookmark struct {
	page  int
	title string
}

func bookmarkAt(page int, title string) bookmark {
	// An outline often lacks the section's number, and spaces its words differently.
	return bookmark{page, strings.TrimLeft(strings.Join(strings.Fields(title), ""), "0123456789.")}
}

func (b bookmarks) add(items []responses.GetBookmarksBookmark, level int) {
	for _, item := range items {
		to := item.DestInfo
		if to == nil && item.ActionInfo != nil {
			to = item.ActionInfo.DestInfo
		}
		if to != nil {
			b[bookmarkAt(to.PageIndex, item.Title)] = level
		}
		b.add(item.Children, level+1)
	}
}

// take returns the level of the heading that line is, or 0. Each matches once.
func (b bookmarks) take(page int, line string) int {
	key := bookmarkAt(page, line)
	defer delete(b, key)
	return b[key]
}
