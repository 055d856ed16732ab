package files

import "strings"

// toLF writes every line end as LF.
func toLF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// A cursor moves forward through content and its [toLF] form together.
type cursor struct {
	content    string
	raw, plain int
	eol        string // of the line that ends at eolAt
	eolAt      int
}

// advance moves to an offset in the LF form, and returns the same place in content.
func (c *cursor) advance(plain int) int {
	for ; c.plain < plain; c.plain++ {
		if strings.HasPrefix(c.content[c.raw:], "\r\n") {
			c.raw++
		}
		c.raw++
	}
	return c.raw
}

// lineEnd returns how the current line ends or, if it does not, the one before it.
func (c *cursor) lineEnd() string {
	if c.eol != "" && c.raw <= c.eolAt {
		return c.eol
	}
	i := strings.IndexAny(c.content[c.raw:], "\r\n")
	if c.eolAt = c.raw + i; i < 0 {
		c.eolAt = len(c.content)
		i = strings.LastIndexAny(c.content, "\r\n")
	} else {
		i += c.raw
	}
	switch {
	case i < 0:
		c.eol = "\n"
	case strings.Contains(c.content[max(i-1, 0):min(i+2, len(c.content))], "\r\n"):
		c.eol = "\r\n"
	default:
		c.eol = c.content[i : i+1]
	}
	return c.eol
}
