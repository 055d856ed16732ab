package passage

import (
	"bytes"
	"context"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/patchbay/patchbay/internal/text"
)

// readHTML reads tokens, since a parsed tree no longer knows its lines.
func readHTML(_ context.Context, _ *Reader, data []byte, s *splitter) error {
	source, err := decode(data)
	if err != nil {
		// With no declaration the answer is windows-1252, which would garble other encodings in silence.
		declared, _, _ := charset.DetermineEncoding(data, "")
		if !bytes.Contains(bytes.ToLower(data[:min(len(data), 1024)]), []byte("charset")) {
			return err
		}
		if data, err = declared.NewDecoder().Bytes(data); err == nil {
			source, err = decode(data)
		}
	}
	var block strings.Builder
	line, start, level, skipping, pre := 1, 0, 0, "", false
	endBlock := func() {
		switch content := block.String(); {
		case start == 0:
		case level > 0:
			s.heading(level, content, start)
		case pre:
			s.line(strings.Trim(content, "\n"), start)
		default:
			s.line(text.OneLine(content), start)
		}
		block.Reset()
		start = 0
	}
	defer endBlock()
	for tokens := html.NewTokenizer(strings.NewReader(source)); ; {
		kind := tokens.Next()
		raw := tokens.Raw()
		first := line + bytes.Count(raw[:len(raw)-len(bytes.TrimLeft(raw, " \t\n"))], []byte("\n"))
		line += bytes.Count(raw, []byte("\n"))
		token, opens := tokens.Token(), kind == html.StartTagToken
		switch name := token.Data; {
		case kind == html.ErrorToken:
			return err
		case skipping != "":
			if kind == html.EndTagToken && name == skipping {
				skipping = ""
			}
		case kind == html.TextToken:
			if start == 0 && strings.TrimSpace(token.Data) != "" {
				start = first
			}
			block.WriteString(token.Data)
		case name == "script" || name == "style" || name == "template" || name == "noscript":
			if opens {
				skipping = name
			}
		case name == "td" || name == "th":
			if opens && start > 0 {
				block.WriteString(" | ")
			}
		case dom.NameIsHeading(name):
			endBlock()
			if level = 0; opens {
				level = int(name[1] - '0')
			}
		case name == "br" && level > 0:
			block.WriteByte(' ')
		case name == "br" || name == "tr" || name == "title" || name == "caption" || name == "option" || dom.NameIsBlockNode(name):
			endBlock()
			pre = name == "pre" && opens
		}
	}
}
