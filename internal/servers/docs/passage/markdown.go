package passage

import (
	"context"
	"slices"
	"strings"
)

func readPlain(_ context.Context, _ *Reader, data []byte, s *splitter) error {
	source, err := decode(data)
	for i, line := range strings.Split(source, "\n") {
		s.line(line, i+1)
	}
	return err
}

// readMarkdown keeps the text as it is written, and looks only for headings.
func readMarkdown(_ context.Context, _ *Reader, data []byte, s *splitter) error {
	source, err := decode(data)
	lines := append(strings.Split(source, "\n"), "")
	frontMatter := 0 // the index of its closing line
	if lines[0] == "---" {
		frontMatter = slices.Index(lines[1:], "---") + 1
	}
	fence := ""
	for i := 0; i < len(lines)-1; i++ {
		line := lines[i]
		marker, rest := leadingRun(line)
		switch {
		case fence != "":
			if strings.HasPrefix(marker, fence) && rest == "" {
				fence = ""
			}
		case frontMatter > 0 && i <= frontMatter:
		case strings.HasPrefix(marker, "~~~"), strings.HasPrefix(marker, "```") && !strings.Contains(rest, "`"):
			fence = marker
		case strings.HasPrefix(marker, "#") && len(marker) <= 6 && (rest == "" || rest[0] == ' ' || rest[0] == '\t'):
			if open := strings.TrimRight(rest, "#"); strings.HasSuffix(open, " ") {
				rest = open
			}
			s.heading(len(marker), rest, i+1)
			continue
		case marker != "" && (i == 0 || strings.TrimSpace(lines[i-1]) == "") && underline(lines[i+1]) > 0:
			s.heading(underline(lines[i+1]), line, i+1)
			i++
			continue
		}
		s.line(line, i+1)
	}
	return err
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
