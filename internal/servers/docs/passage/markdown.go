package passage

import (
	"context"
	"strings"
)

func readPlain(_ context.Context, _ *Reader, data []byte, s *splitter) error {
	source, err := decode(data)
	number := 0
	for line := range strings.SplitSeq(source, "\n") {
		number++
		s.line(line, number)
	}
	return err
}

// readMarkdown keeps the text as it is written, and looks only for headings.
func readMarkdown(_ context.Context, _ *Reader, data []byte, s *splitter) error {
	source, err := decode(data)
	source, number := readFrontMatter(source, s)
	var fence, line string
	for source != "" {
		afterBlank := strings.TrimSpace(line) == ""
		line, source, _ = strings.Cut(source, "\n")
		next, afterNext, _ := strings.Cut(source, "\n")
		number++
		marker, rest := leadingRun(line)
		switch {
		case fence != "":
			if strings.HasPrefix(marker, fence) && rest == "" {
				fence = ""
			}
		case strings.HasPrefix(marker, "~~~"), strings.HasPrefix(marker, "```") && !strings.Contains(rest, "`"):
			fence = marker
		case strings.HasPrefix(marker, "#") && len(marker) <= 6 && (rest == "" || rest[0] == ' ' || rest[0] == '\t'):
			if open := strings.TrimRight(rest, "#"); strings.HasSuffix(open, " ") {
				rest = open
			}
			s.heading(len(marker), rest, number)
			continue
		case marker != "" && afterBlank && underline(next) > 0:
			s.heading(underline(next), line, number)
			line, source, number = "", afterNext, number+1
			continue
		}
		s.line(line, number)
	}
	return err
}

// readFrontMatter passes on a leading block of YAML, whose title is a heading.
// It returns the rest of source, and how many lines it took.
func readFrontMatter(source string, s *splitter) (rest string, lines int) {
	if !strings.HasPrefix(source, "---\n") {
		return source, 0
	}
	matter, rest, closed := strings.Cut(source[len("---"):], "\n---\n")
	if !closed {
		return source, 0
	}
	for line := range strings.SplitSeq(matter, "\n") {
		lines++
		if title, ok := strings.CutPrefix(line, "title:"); ok {
			s.heading(1, strings.Trim(title, ` "'`), lines)
		} else {
			s.line(line, lines)
		}
	}
	return rest, lines + 1
}

// leadingRun cuts the repeats of its first byte from a line that is not indented as code.
func leadingRun(line string) (run, rest string) {
	trimmed := strings.TrimLeft(line, " ")
	if trimmed == "" || len(line)-len(trimmed) > 3 {
		return "", line
	}
	n := 1
	for n < len(trimmed) && trimmed[n] == trimmed[0] {
		n++
	}
	return trimmed[:n], strings.TrimRight(trimmed[n:], " \t")
}

// underline returns the level of heading that line makes of the one above it, or 0.
func underline(line string) int {
	if run, rest := leadingRun(line); len(run) > 1 && rest == "" {
		return strings.IndexByte("=-", run[0]) + 1
	}
	return 0
}
