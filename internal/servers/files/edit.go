package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const (
	maxEditBytes = 32 << 20
	maxEdits     = 100_000
)

type editArgs struct {
	Path     string `json:"path" min:"1" jsonschema:"file to change"`
	Old      string `json:"old" min:"1" jsonschema:"exact text to replace"`
	New      string `json:"new" jsonschema:"text to put in its place"`
	All      bool   `json:"all,omitempty" jsonschema:"replace every occurrence"`
	Encoding string `json:"encoding,omitempty" jsonschema:"as for read"`
}

func (f *server) edit(_ context.Context, in editArgs) (string, error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	src, err := f.open(in.Path, in.Encoding)
	if err != nil {
		return "", err
	}
	before, err := src.editable()
	_ = src.file.Close()
	if err != nil {
		return "", err
	}
	edits, err := plan(before, in)
	if err != nil {
		return "", fmt.Errorf("%s is unchanged: %w", src, err)
	}
	after, errApply := udiff.Apply(before, edits)
	diff, errDiff := showEdits(src.String(), before, edits)
	if err := errors.Join(errApply, errDiff); err != nil {
		return "", err
	}
	data, err := src.encode(after)
	if err != nil {
		return "", fmt.Errorf("%s is unchanged: the new text has a character that %s cannot store. Leave it out, or write the file anew as UTF-8.", src, src.name)
	}
	return diff, src.Replace(data, src.info)
}

// editable returns the whole text, if saving it would give the same bytes again.
func (src *source) editable() (string, error) {
	data, err := src.bytes(maxEditBytes, "Edit it with another program.")
	if err != nil {
		return "", err
	}
	var b strings.Builder
	b.Grow(len(data))
	if _, err := io.Copy(&b, src.reader(bytes.NewReader(bytes.TrimPrefix(data, []byte(src.bom))))); err != nil {
		return "", err
	}
	if err := src.check(b.String(), 1); err != nil {
		return "", err
	}
	if src.encoding != nil {
		if again, err := src.encode(b.String()); err != nil || !bytes.Equal(again, data) {
			return "", fmt.Errorf("%s is unchanged: saving it as %s would alter other bytes too. Check `encoding`.", src, src.name)
		}
	}
	return b.String(), nil
}

// plan returns the edits to content that in asks for. Every kind of line end
// matches every other, and new lines end as the line that they go into does.
func plan(content string, in editArgs) ([]udiff.Edit, error) {
	plain, from, to := toLF(content), toLF(in.Old), toLF(in.New)
	if from == to {
		return nil, errors.New("old and new are the same, line ends aside. To convert line ends, use write.")
	}
	starts := occurrences(plain, from, !in.All)
	switch {
	case len(starts) == 0:
		return nil, noMatch(plain, from)
	case len(starts) > 1 && !in.All:
		return nil, manyMatches(plain, starts)
	case len(starts) > maxEdits:
		return nil, fmt.Errorf("the old text occurs over %d times. Edit it with another program.", maxEdits)
	}
	// What old and new share stays as it is in the file, even if its line ends are mixed.
	head, tail := sharedEnds(from, to)
	to = to[head : len(to)-tail]
	at := cursor{content: content}
	edits := make([]udiff.Edit, len(starts))
	for i, start := range starts {
		edit := udiff.Edit{Start: at.advance(start + head), New: to}
		if strings.Contains(to, "\n") {
			edit.New = strings.ReplaceAll(to, "\n", at.lineEnd())
		}
		edit.End = at.advance(start + len(from) - tail)
		edits[i] = edit
	}
	return edits, nil
}

// occurrences returns where sub starts in s, up to one more than maxEdits.
func occurrences(s, sub string, overlapping bool) []int {
	step := len(sub)
	if overlapping {
		step = 1
	}
	var starts []int
	for at := 0; len(starts) <= maxEdits; at += step {
		i := strings.Index(s[at:], sub)
		if i < 0 {
			break
		}
		at += i
		starts = append(starts, at)
	}
	return starts
}

// sharedEnds returns how many bytes a and b have in common at their start, and then at their end.
func sharedEnds(a, b string) (head, tail int) {
	n := min(len(a), len(b))
	for head < n && a[head] == b[head] {
		head++
	}
	for tail < n-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}
