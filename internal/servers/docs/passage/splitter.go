package passage

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/text"
)

const (
	// Sizes are in bytes, which track tokens across scripts better than characters do.
	idealBytes      = 800  // after which a passage ends with its paragraph
	maxPassageBytes = 1200 // about 400 Chinese characters, which small embedding models can take
	maxHeadingChars = 120
)

// A splitter gathers a document's lines and headings into passages. Each comes
// with its place: the number of its line, page or paragraph.
type splitter struct {
	unit     string
	passages []Passage

	headings []heading
	bare     bool // no passage carries the innermost heading yet
	body     strings.Builder
	start    int
}

type heading struct {
	level, place int
	title        string
}

func (s *splitter) heading(level int, title string, place int) {
	title = text.OneLine(title)
	if title == "" || utf8.RuneCountInString(title) > maxHeadingChars { // a paragraph in a heading's style
		s.line(title, place)
		return
	}
	s.endSection(level)
	for len(s.headings) > 0 && s.headings[len(s.headings)-1].level >= level {
		s.headings = s.headings[:len(s.headings)-1]
	}
	s.headings, s.bare = append(s.headings, heading{level, place, title}), true
}

// endSection ends the section before a heading of the given level. A heading
// with nothing under it becomes a passage, so that its words can be found.
func (s *splitter) endSection(level int) {
	s.flush()
	if !s.bare {
		return
	}
	if last := s.headings[len(s.headings)-1]; last.level >= level {
		s.line(last.title, last.place)
		s.flush()
	}
}

func (s *splitter) line(line string, place int) {
	if strings.TrimSpace(line) == "" {
		if s.body.Len() >= idealBytes {
			s.flush()
		} else if s.body.Len() > 0 && !strings.HasSuffix(s.body.String(), "\n\n") {
			s.body.WriteByte('\n')
		}
		return
	}
	for line != "" {
		part := firstPart(line)
		if s.body.Len()+len(part) > maxPassageBytes {
			s.flush()
		}
		if s.body.Len() == 0 {
			s.start = place
		}
		s.body.WriteString(part)
		line = line[len(part):]
	}
	s.body.WriteByte('\n')
}

// firstPart returns as much of line as fits a passage, ending with a sentence or a word if it can.
func firstPart(line string) string {
	head := text.HeadBytes(line, maxPassageBytes)
	if len(head) == len(line) {
		return line
	}
	for _, end := range []string{"。", ". ", "；", "，", " "} {
		if i := strings.LastIndex(head, end); i > len(head)/2 {
			return head[:i+len(end)]
		}
	}
	return head
}

func (s *splitter) flush() {
	body := strings.TrimRight(s.body.String(), " \t\n")
	s.body.Reset()
	if body == "" {
		return
	}
	titles := make([]string, len(s.headings))
	for i, h := range s.headings {
		titles[i] = h.title
	}
	s.passages = append(s.passages, Passage{strings.Join(titles, " > "), fmt.Sprintf("%s %d", s.unit, s.start), body})
	s.bare = false
}
