package passage

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
)

func readDOCX(_ context.Context, _ *Reader, data []byte, s *splitter) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return errors.New("it is damaged, has a password, or is not a Word file; save it again as DOCX with no password")
	}
	w := wordReader{splitter: s, levels: map[string]int{}}
	for _, part := range []struct {
		name     string
		read     func(*xml.Decoder) error
		optional bool
	}{{"styles", w.styles, true}, {"document", w.body, false}, {"footnotes", w.notes, true}, {"endnotes", w.notes, true}} {
		err := readPart(archive, "word/"+part.name+".xml", part.read)
		if errors.Is(err, ErrTooLarge) {
			return err
		}
		if err != nil && (!part.optional || !errors.Is(err, fs.ErrNotExist)) {
			return fmt.Errorf("it is damaged (%w); save it again as DOCX", err)
		}
	}
	return nil
}

func readPart(archive *zip.Reader, name string, read func(*xml.Decoder) error) error {
	part, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	// The archive refuses to yield more than the size that it states.
	if info, err := part.Stat(); err != nil || info.Size() > MaxBytes {
		return ErrTooLarge
	}
	return read(xml.NewTokenDecoder(&shallow{Decoder: xml.NewDecoder(part)}))
}

// A shallow decoder refuses nesting that no document has, since each level takes memory.
type shallow struct {
	*xml.Decoder
	depth int
}

func (s *shallow) Token() (xml.Token, error) {
	token, err := s.RawToken()
	switch token.(type) {
	case xml.StartElement:
		if s.depth++; s.depth > 1000 {
			return nil, errors.New("elements nest more than 1,000 deep")
		}
	case xml.EndElement:
		s.depth--
	}
	return token, err
}

// A wordReader reads the parts of a WordprocessingML document (ECMA-376).
type wordReader struct {
	*splitter
	levels     map[string]int // of headings, by the id of their style
	paragraphs int
}

// A setting is an element whose value is its val attribute.
type setting struct {
	Value string `xml:"val,attr"`
}

// level returns the level of heading that an outlineLvl stands for, or 0 for body text.
func (outline setting) level() int {
	if n, err := strconv.Atoi(outline.Value); err == nil && n < 9 {
		return n + 1
	}
	return 0
}

// styles finds the styles of headings. Their ids differ from one language of Word to the next.
func (w *wordReader) styles(d *xml.Decoder) error {
	var sheet struct {
		Styles []struct {
			ID      string  `xml:"styleId,attr"`
			Name    setting `xml:"name"`
			BasedOn setting `xml:"basedOn"`
			Outline setting `xml:"pPr>outlineLvl"`
		} `xml:"style"`
	}
	err := d.Decode(&sheet)
	for _, style := range sheet.Styles {
		named, _ := strconv.Atoi(strings.TrimPrefix(strings.ToLower(style.Name.Value), "heading "))
		w.levels[style.ID] = cmp.Or(style.Outline.level(), named)
	}
	for _, style := range sheet.Styles {
		if w.levels[style.ID] == 0 && style.Outline.Value == "" {
			w.levels[style.ID] = w.levels[style.BasedOn.Value]
		}
	}
	return err
}

// notes reads footnotes or endnotes, which belong under none of the body's headings.
func (w *wordReader) notes(d *xml.Decoder) error {
	w.endSection(0)
	w.headings, w.unit, w.paragraphs = nil, "note paragraph", 0
	return w.body(d)
}

// body passes on each paragraph, and each row of a table as one line.
func (w *wordReader) body(d *xml.Decoder) error {
	var line strings.Builder
	level, rows, inText := 0, 0, false
	endLine := func() {
		if content := strings.TrimSuffix(line.String(), "| "); strings.TrimSpace(content) != "" {
			if w.paragraphs++; level > 0 && rows == 0 {
				w.heading(level, content, w.paragraphs)
			} else {
				w.line(strings.TrimSpace(content), w.paragraphs)
			}
		}
		line.Reset()
		level = 0
	}
	for {
		token, err := d.Token()
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "pPr":
				var properties struct {
					Style   setting `xml:"pStyle"`
					Outline setting `xml:"outlineLvl"`
				}
				err = d.DecodeElement(&properties, &token)
				level = cmp.Or(properties.Outline.level(), w.levels[properties.Style.Value])
			case "Fallback", "moveFrom": // copies of text that is elsewhere too
				err = d.Skip()
			case "t":
				inText = true
			case "tab", "br", "cr":
				line.WriteByte(' ')
			case "noBreakHyphen":
				line.WriteByte('-')
			case "tr":
				rows++
			}
		case xml.CharData:
			if inText {
				line.Write(token)
			}
		case xml.EndElement:
			switch name := token.Name.Local; {
			case name == "t":
				inText = false
			case name == "p" && rows > 0:
				line.WriteByte(' ')
			case name == "tc":
				line.WriteString("| ")
			case name == "tr":
				endLine()
				rows--
			case name == "p":
				endLine()
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
