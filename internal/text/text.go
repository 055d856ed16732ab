// Package text cuts, decodes and compares the text that users and models read.
package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file as an editor saved it into UTF-8 with no byte order mark.
// Bytes that are not marked as UTF-16 are returned as they are.
func Decode(data []byte) ([]byte, error) {
	out, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return out, err
}

// Head returns the longest prefix of s that has at most n characters.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for i := range s {
		if n <= 0 {
			return s[:i]
		}
		n--
	}
	return s
}

// HeadBytes returns the longest prefix of s that has at most n bytes and ends
// between two characters.
func HeadBytes(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:max(n, 0)]
}

// Clip shortens s to n characters and marks the cut.
func Clip(s string, n int) string {
	if head := Head(s, n); len(head) < len(s) {
		return head + "…"
	}
	return s
}

// OneLine folds each run of white space in s into one space.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// List joins items as in "a, b or c", with conj before the last.
func List(items []string, conj string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conj + " " + items[last]
}

// Count writes n with a regular noun, as in "1 tool" or "3 tools".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Size writes a number of bytes for people, as in "512 B" or "1.5 MiB".
func Size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	n, unit := float64(bytes)/1024, 0
	for ; n >= 1023.95; n /= 1024 { // which would print as 1024
		unit++
	}
	return fmt.Sprintf("%s %ciB", strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0"), "KMGTPE"[unit])
}
