package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordBytes leaves out hashes and encoded data, which nobody types.
const maxWordBytes = 64

// Words yields the words of text as they are written. It splits identifiers
// ("getHTTPStatus2" gives get, HTTP, Status, 2 and itself), and cuts scripts
// that have no spaces into overlapping pairs of characters.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		rest := norm.NFKC.String(text)
		for rest != "" {
			var run string
			var s script
			run, s, rest = nextRun(rest)
			if s == spaced && !splitIdentifier(run, yield) || s == unspaced && !splitPairs(run, yield) {
				return
			}
		}
	}
}

type script int

const (
	separator script = iota
	spaced
	unspaced
)

func scriptOf(r rune) script {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return spaced
	case r < utf8.RuneSelf:
		return separator
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return unspaced
	case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
		return spaced
	}
	return separator
}

// nextRun cuts the leading characters of one script from text.
func nextRun(text string) (run string, s script, rest string) {
	for i, r := range text {
		if next := scriptOf(r); i == 0 {
			s = next
		} else if next != s {
			return text[:i], s, text[i:]
		}
	}
	return text, s, ""
}

func splitIdentifier(run string, yield func(string) bool) bool {
	if len(run) > maxWordBytes {
		return true
	}
	start, previous := 0, rune(0)
	for i, r := range run {
		if i > 0 && startsPart(previous, r, run[i:]) {
			if !yield(run[start:i]) {
				return false
			}
			start = i
		}
		previous = r
	}
	// The whole is a word too, so that "github" finds "GitHub".
	return yield(run[start:]) && (start == 0 || yield(run))
}

// startsPart reports whether r, the first character of rest, begins a new part of an identifier.
func startsPart(previous, r rune, rest string) bool {
	switch {
	case unicode.IsDigit(previous) != unicode.IsDigit(r):
		return true
	case !unicode.IsUpper(r):
		return false
	case !unicode.IsUpper(previous):
		return true
	}
	// After capitals: "HTTPStatus" has a second part, and "URLs" has none.
	after := rest[utf8.RuneLen(r):]
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.IsLower(next) && after != "s"
}

// splitPairs yields each pair of neighbours, and each Han character alone,
// since one can be a whole word.
func splitPairs(run string, yield func(string) bool) bool {
	previous := -1
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if previous >= 0 && !yield(run[previous:end]) {
			return false
		}
		if (unicode.Is(unicode.Han, r) || end-i == len(run)) && !yield(run[i:end]) {
			return false
		}
		previous = i
	}
	return true
}

// fold lowers a word's case and takes the accents off Latin, Greek and Cyrillic letters.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(word))
}
