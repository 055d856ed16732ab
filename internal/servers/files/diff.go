package files

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/patchbay/patchbay/internal/text"
)

const (
	maxDiffChars = 8000
	contextLines = udiff.DefaultContextLines
	// maxPassage is more text than a diff can show.
	maxPassage = 8 * maxDiffChars
)

// showEdits returns the start of a unified diff. It compares one passage at a time,
// since udiff's cost is that of the whole text's lines, times the number of edits.
func showEdits(name, content string, edits []udiff.Edit) (string, error) {
	var shown strings.Builder
	for at, line, added := 0, 0, 0; len(edits) > 0 && shown.Len() < maxPassage; {
		n := neighbours(content, edits)
		start, end := linesBefore(content, edits[0].Start), linesAfter(content, edits[n-1].End)
		line += strings.Count(content[min(at, start):start], "\n") - strings.Count(content[start:max(at, start)], "\n")
		at = start
		local, growth := make([]udiff.Edit, n), 0
		for i, e := range edits[:n] {
			local[i] = udiff.Edit{Start: e.Start - start, End: e.End - start, New: e.New}
			growth += strings.Count(e.New, "\n") - strings.Count(content[e.Start:e.End], "\n")
		}
		diff, err := udiff.ToUnifiedDiff(name, name, content[start:end], local, contextLines)
		if err != nil {
			return "", err
		}
		for _, hunk := range diff.Hunks {
			hunk.FromLine += line
			hunk.ToLine += line + added
		}
		part := diff.String()
		if shown.Len() > 0 {
			part = strings.TrimPrefix(part, "--- "+name+"\n+++ "+name+"\n")
		}
		shown.WriteString(part)
		edits, added = edits[n:], added+growth
	}
	return text.Clip(toLF(shown.String()), maxDiffChars), nil
}

// neighbours returns how many of the first edits may share a hunk.
func neighbours(content string, edits []udiff.Edit) int {
	n := 1
	for n < len(edits) && edits[n].Start-edits[0].Start < maxPassage &&
		strings.Count(content[edits[n-1].End:edits[n].Start], "\n") <= 2*(contextLines+1) {
		n++
	}
	return n
}

// linesBefore returns where the context of an edit at i begins.
func linesBefore(content string, i int) int {
	for range contextLines + 1 {
		i = strings.LastIndexByte(content[:max(i, 0)], '\n')
	}
	return i + 1
}

// linesAfter returns where the context of an edit that ends at i ends.
func linesAfter(content string, i int) int {
	for range contextLines + 1 {
		line, _, _ := strings.Cut(content[i:], "\n")
		i = min(i+len(line)+1, len(content))
	}
	return i
}
