package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	maxCandidates  = 5
	candidateLines = 12
	probeWords     = 64
)

// manyMatches is the error for old text that starts at several places in content.
func manyMatches(content string, starts []int) error {
	var b strings.Builder
	times := fmt.Sprint(len(starts))
	if len(starts) > maxEdits { // the count stopped there
		times = fmt.Sprint("over ", maxEdits)
	}
	fmt.Fprintf(&b, "the old text occurs %s times. Add the text around the one you mean, or set all.", times)
	for _, start := range starts[:min(len(starts), maxCandidates)] {
		b.WriteString(quote(content, start, 1))
	}
	return errors.New(b.String())
}

// noMatch is the error for old text that is not in content. It shows the places
// whose first line shares most words with the old text's.
func noMatch(content, old string) error {
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	words := strings.FieldsFunc(strings.ToLower(first), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	words = words[:min(len(words), probeWords)]
	type candidate struct{ start, score int }
	var best []candidate
	start, whole := 0, len(strings.Join(words, ""))
	for line := range strings.Lines(content) {
		lower, score := strings.ToLower(line), 0
		for _, word := range words {
			if strings.Contains(lower, word) {
				score += len(word)
			}
		}
		if 3*score > whole {
			best = append(best, candidate{start, score})
			slices.SortStableFunc(best, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
			best = best[:min(len(best), maxCandidates)]
		}
		start += len(line)
	}
	if len(best) == 0 {
		return errors.New("the old text is not in it, nor anything like it. Read the file, and copy the text exactly.")
	}
	var b strings.Builder
	b.WriteString("the old text is not in it. Copy it exactly, spaces included. The nearest text:")
	for _, c := range best {
		b.WriteString(quote(content, c.start, min(strings.Count(strings.TrimSpace(old), "\n")+1, candidateLines)))
	}
	return errors.New(b.String())
}

// quote returns n numbered lines of content, from the one that holds the byte at.
func quote(content string, at, n int) string {
	start := strings.LastIndexByte(content[:at], '\n') + 1
	number := strings.Count(content[:start], "\n") + 1
	var b strings.Builder
	for line := range strings.Lines(content[start:]) {
		fmt.Fprintf(&b, "\nline %d: %s", number, excerpt([]byte(strings.TrimSuffix(line, "\n")), at-start))
		if number, at, n = number+1, start, n-1; n == 0 {
			break
		}
	}
	return b.String()
}
