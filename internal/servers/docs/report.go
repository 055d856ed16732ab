package docs

import (
	"fmt"
	"strings"

	"github.com/patchbay/patchbay/internal/text"
)

// maxUnread is how many unreadable files a result names unless it is asked for all.
const maxUnread = 5

// report writes what a search found, and all that it could not look at.
func (d *server) report(hits []hit, s status, allUnread bool) string {
	var parts []string
	if !s.complete {
		parts = append(parts, "Note: indexing is not finished ("+s.activity+"), so passages may be missing. Search again: it goes on from there.")
	}
	if s.embedErr != nil {
		parts = append(parts, fmt.Sprintf("Note: passages that match only in meaning may be missing, because the %v.", s.embedErr))
	}
	for i, h := range hits {
		source := fmt.Sprintf("[%d] %s, %s", i+1, h.file, h.Place)
		if h.Heading != "" {
			source += ": " + h.Heading
		}
		parts = append(parts, source+"\n"+h.Text)
	}
	switch {
	case len(hits) > 0:
	case s.complete && s.documents == 0:
		parts = append(parts, "There are no Markdown, text, HTML, PDF or DOCX files in "+text.List(d.space.Roots(), "or")+". Check `roots`.")
	default:
		parts = append(parts, "No passage matches in "+text.Count(s.documents, "document")+". Try other keywords, or another language.")
	}
	if n := len(s.unread); n > 0 {
		shown := s.unread
		if !allUnread {
			shown = shown[:min(n, maxUnread)]
		}
		list := "Not searched, or only in part:\n- " + strings.Join(shown, "\n- ")
		if len(shown) < n {
			list += fmt.Sprintf("\n- and %d more, which unread=true lists.", n-len(shown))
		}
		parts = append(parts, list)
	}
	return strings.Join(parts, "\n\n")
}
