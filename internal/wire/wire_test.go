package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/patchbay/patchbay/internal/rawjson"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]int{
		`{"id":1,"method":"m"}`:                   0,
		`{"id":"a","result":null}`:                0,
		`{"id":1,"error":"bare"}`:                 0,
		`{"method":"m","params":{"s":"\ud83d"}}`:  0,
		`{"id":null,"method":"m"}`:                CodeInvalidRequest,
		`{"id":1,"method":"m","params":[1]}`:      CodeInvalidRequest,
		`{"id":1}`:                                CodeInvalidRequest,
		`7`:                                       CodeInvalidRequest,
		`{"id":1,"method":"m"} x`:                 CodeParse,
		`{"id":1,"method":"m","params":{"a":01}}`: CodeParse,
		``: CodeParse,
	} {
		if _, err := Parse([]byte(text)); Code(err) != want {
			t.Errorf("%s: got %v, want code %d", text, err, want)
		}
	}
}

// A message that was read is written as one line of valid JSON, which reads the same.
func FuzzParse(f *testing.F) {
	f.Add([]byte("{\"id\":1,\r\n\"result\":{\"z\":[1,\n2.50],\"a\":18446744073709551617}}"))
	f.Add([]byte(`{"method":"m","params":{"a":1,"a":2}}`))
	f.Add([]byte(`{"id":"\n","error":{"code":-1,"message":"m","data":[]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			return
		}
		line := m.Append(nil)
		if !json.Valid(data) || !json.Valid(line) || bytes.ContainsAny(line, "\r\n") {
			t.Fatalf("%q became %q", data, line)
		}
		if again, err := Parse(line); err != nil || m.Error == nil && !bytes.Equal(again.Append(nil), line) {
			t.Fatalf("%q does not read back: %v", line, err)
		}
	})
}

func FuzzLineReader(f *testing.F) {
	f.Add("a\r\n\nb", 1)
	f.Add("ab", 70_000)
	f.Fuzz(func(t *testing.T, text string, times int) {
		text = strings.Repeat(text, max(0, min(times, 200_000/(len(text)+1))))
		lines := NewLineReader(iotest.HalfReader(strings.NewReader(text)))
		for want := range strings.Lines(text) {
			if got, err := lines.Next(); err != nil || string(got) != strings.TrimRight(want, "\r\n") {
				t.Fatalf("got %.40q and %v, want %.40q", got, err, want)
			}
		}
		if _, err := lines.Next(); !errors.Is(err, io.EOF) {
			t.Fatalf("got %v at the end", err)
		}
	})
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestReadingGoesOnAfterALineThatIsTooLong(t *testing.T) {
	lines := NewLineReader(io.MultiReader(strings.NewReader(`{"id":7,`), io.LimitReader(endless{}, MaxMessage), strings.NewReader("\nnext")))
	start, err := lines.Next()
	if m, _ := Parse(start); !errors.Is(err, ErrTooLarge) || string(m.ID) != "7" {
		t.Errorf("got %.20q, %v", start, err)
	}
	if line, err := lines.Next(); string(line) != "next" {
		t.Errorf("got %.20q, %v", line, err)
	}
}

func readEvents(stream io.Reader) (data []string, r EventReader) {
	for r.Reset(stream); ; {
		event, err := r.Next()
		if err != nil {
			return data, r
		}
		data = append(data, string(event.Data))
	}
}

func TestEvents(t *testing.T) {
	data, r := readEvents(strings.NewReader("\uFEFFdata: a\r\ndata:b\r\n\r\n: comment\nid: 1\nretry: 50\ndata:\n\ndata:  c\n\nid: 2\ndata: cut"))
	if !slices.Equal(data, []string{"a\nb", " c"}) || r.LastID != "1" || r.Retry.Milliseconds() != 50 {
		t.Errorf("got %q, last id %q, retry %s", data, r.LastID, r.Retry)
	}
}

// Whatever came before, a whole event after a blank line is read.
func FuzzEvents(f *testing.F) {
	f.Add("data: x\nid", "two\nlines")
	f.Fuzz(func(t *testing.T, before, text string) {
		m := Notification("m", rawjson.Object{}.WithText("text", text))
		data, _ := readEvents(iotest.OneByteReader(bytes.NewReader(AppendEvent([]byte(before+"\n\n"), m))))
		if len(data) == 0 || data[len(data)-1] != string(m.Append(nil)) {
			t.Fatalf("got %q", data)
		}
	})
}

// Any text survives a header, and no other text passes for it.
func FuzzHeaders(f *testing.F) {
	f.Add("a\r\nInjected: 1")
	f.Add(" 汉 ")
	f.Add("=?base64?YQ==?=")
	mirrors, _ := Mirrors(rawjson.Value(`{"properties":{"a":{"type":"string","x-mcp-header":"A"}}}`))
	request := func(text string) *Message {
		return &Message{Method: CallTool, Params: rawjson.Object{}.WithText("name", "t").With("arguments", rawjson.Object{}.WithText("a", text).Value())}
	}
	f.Fuzz(func(t *testing.T, text string) {
		h := http.Header{}
		SetHeaders(h, request(text), mirrors)
		if strings.ContainsAny(h.Get("Mcp-Param-A"), "\r\n") || CheckHeaders(h, request(text), mirrors) != nil || CheckHeaders(h, request(text+"x"), mirrors) == nil {
			t.Fatalf("%q gave %q", text, h)
		}
	})
}
