package wire

import (
	"bytes"
	"io"
	"strconv"
	"time"
)

// An Event is one server-sent event.
type Event struct {
	Name string
	Data []byte
}

// An EventReader reads a text/event-stream.
type EventReader struct {
	lines *LineReader
	// LastID and Retry say from where, and how soon, the stream can be resumed.
	LastID string
	Retry  time.Duration
}

// Reset starts on a new stream, keeping what earlier ones said about resuming.
func (r *EventReader) Reset(stream io.Reader) { r.lines = NewLineReader(stream) }

// Next returns the next event that has data.
func (r *EventReader) Next() (Event, error) {
	var event Event
	id := r.LastID
	for {
		line, err := r.lines.Next()
		if err != nil {
			return Event{}, err
		}
		if len(line) == 0 {
			if r.LastID = id; len(event.Data) > 0 {
				return event, nil
			}
			event = Event{}
		}
		field, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("\uFEFF")), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			event.Name = string(value)
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				r.Retry = time.Duration(ms) * time.Millisecond
			}
		case "data":
			if len(event.Data)+len(value) > MaxMessage {
				return Event{}, ErrTooLarge
			}
			if event.Data != nil {
				value = append(append(event.Data, '\n'), value...)
			}
			event.Data = value
		}
	}
}

// AppendEvent appends m as a server-sent event.
func AppendEvent(dst []byte, m *Message) []byte {
	return append(m.Append(append(dst, "event: message\ndata: "...)), "\n\n"...)
}
