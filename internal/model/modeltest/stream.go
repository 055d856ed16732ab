package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// An object is JSON that is only passed on.
type object = map[string]any

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// A stream writes server-sent events in every way that the standard allows.
type stream struct {
	w     http.ResponseWriter
	gone  <-chan struct{}
	count int
}

// send writes an event, named by its type if it has one.
func (s *stream) send(data object) {
	encoded, _ := json.Marshal(data)
	name, _ := data["type"].(string)
	s.raw(name, string(encoded))
}

func (s *stream) raw(name, data string) {
	s.count++
	event, end, space := "", "\n", " "
	if s.count%3 == 0 {
		end = "\r\n"
	}
	if s.count%4 == 0 {
		event, space = ": keep-alive"+end+end, ""
	}
	if name != "" {
		event += "event:" + space + name + end
	}
	event += fmt.Sprintf("data:%s%s%s%[3]s", space, data, end)
	// The break moves with each event, so it also falls inside characters and line ends.
	at := len(event) - 1 - s.count*7%min(len(event), 64)
	for _, part := range []string{event[:at], event[at:]} {
		_, _ = s.w.Write([]byte(part))
		_ = http.NewResponseController(s.w).Flush()
	}
}

// broken plays a failure in mid-stream, and reports whether the step has one.
func (s *stream) broken(kind string, failure object) bool {
	switch kind {
	case "error":
		s.send(failure)
	case "hang":
		<-s.gone
	}
	return kind != ""
}

// pieces cuts text into the parts that are streamed.
func pieces(text string) []string {
	runes := []rune(text)
	var parts []string
	for part := range slices.Chunk(runes, max(3, len(runes)/200)) {
		parts = append(parts, string(part))
	}
	return parts
}

// A content is a message's text or list of parts, in any of the APIs.
type content []part

type part struct {
	Type string `json:"type"`
	Text string `json:"text"`

	// Anthropic's blocks.
	ID        string  `json:"id"`
	Input     object  `json:"input"`
	ToolUseID string  `json:"tool_use_id"`
	Content   content `json:"content"`
	IsError   bool    `json:"is_error"`
	Thinking  string  `json:"thinking"`
	Signature string  `json:"signature"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]part)(c))
}

// entry folds the parts into an entry, if each is of a kind given. With no kind
// for images, there may be none.
func (c content) entry(role, textKind, imageKind string) (entry, error) {
	e := entry{role: role}
	for _, p := range c {
		switch p.Type {
		case "", textKind:
			e.text += p.Text
		case imageKind:
			e.images++
		default:
			return e, fmt.Errorf("a %s message cannot hold a part of type %s", role, p.Type)
		}
	}
	return e, nil
}
