// Package wire is JSON-RPC as MCP frames it. It reads a message's envelope and
// leaves the rest as the bytes that the peer sent.
package wire

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// MaxMessage is the size of the largest message that is read.
const MaxMessage = 128 << 20

// maxBatch bounds a batch that is split at all. A door runs fewer messages at once.
const maxBatch = 10_000

// ErrTooLarge reports a message of more than [MaxMessage] bytes.
var ErrTooLarge = fmt.Errorf("the message is larger than the limit of %d MiB", MaxMessage>>20)

// A Message is a request, a notification or a response.
type Message struct {
	ID     rawjson.Value // nil in a notification
	Method string        // "" in a response
	Params rawjson.Object
	Result rawjson.Object
	Error  *Error
}

// IsRequest reports whether m wants a response.
func (m *Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// Notification returns a message that wants no response.
func Notification(method string, params rawjson.Object) *Message {
	return &Message{Method: method, Params: params}
}

// Response answers the request with the given id. An err that is not an
// [*Error] becomes an internal error.
func Response(id rawjson.Value, result rawjson.Object, err error) *Message {
	if err == nil {
		return &Message{ID: id, Result: result}
	}
	rpcErr, ok := errors.AsType[*Error](err)
	if !ok {
		rpcErr = &Error{Code: CodeInternal, Message: err.Error()}
	}
	return &Message{ID: id, Error: rpcErr}
}

// Outcome returns what a response carries.
func (m *Message) Outcome() (rawjson.Object, error) {
	if m.Error != nil {
		return nil, m.Error
	}
	return m.Result, nil
}

// ID encodes a request id.
func ID(n int64) rawjson.Value { return strconv.AppendInt(nil, n, 10) }

// Number reads an id that [ID] made, also from a peer that quoted it. It is 0 for any other.
func Number(id rawjson.Value) int64 {
	n, _ := strconv.ParseInt(rawjson.Plain(id), 10, 64)
	return n
}

// Split returns the messages of a batch, which revision 2025-03-26 allows, or
// else data itself. That goes for a batch that is too long, which [Parse] refuses.
func Split(data []byte) (messages []rawjson.Value, batch bool) {
	if rawjson.Value(data).Kind() == '[' && !rawjson.Crowded(data) {
		if items := rawjson.AsArray(data); 0 < len(items) && len(items) <= maxBatch {
			return items, true
		}
	}
	return []rawjson.Value{data}, false
}

// Parse reads one message, which keeps data. On a fault it returns an [*Error],
// and a message with as much as was read, so that the fault can be answered.
func Parse(data []byte) (*Message, error) {
	m, counted, tooMany := new(Message), false, false
	crowded := func() bool { // it is never asked of a result, which is only passed on
		if !counted {
			counted, tooMany = true, rawjson.Crowded(data)
		}
		return tooMany
	}
	err := rawjson.Scan(data, func(s *rawjson.Scanner) error {
		return s.Members(func(name string) error {
			if name == "params" && crowded() {
				_, err := s.Value()
				return err
			}
			return m.read(s, name)
		})
	})
	if kind := m.ID.Kind(); kind != '"' && kind != '0' {
		if m.ID = nil; kind != 0 && m.Method != "" && err == nil {
			return m, Errorf(CodeInvalidRequest, "A request's id must be a string or a number.")
		}
	}
	switch {
	case errors.Is(err, rawjson.ErrNotObject) && rawjson.Value(data).Kind() == '[':
		return m, Errorf(CodeInvalidRequest, "A batch must be from 1 to %d JSON objects, with up to %d values in all.", maxBatch, rawjson.MaxValues)
	case errors.Is(err, rawjson.ErrNotObject):
		return m, Errorf(CodeInvalidRequest, "A message, and its params or result, must be a JSON object.")
	case err != nil && strings.Contains(err.Error(), "exceeded max depth"): // jsontext exports no error for it
		return m, Errorf(CodeParse, "The message is nested more than 10,000 deep, which is the limit. Flatten it.")
	case err != nil:
		return m, Errorf(CodeParse, "The message is not valid JSON: %v.", err)
	case m.Method != "" && crowded():
		return m, Errorf(CodeInvalidRequest, "The request has %v. Send less at once.", rawjson.ErrCrowded)
	case m.Method == "" && m.Result == nil && m.Error == nil:
		return m, Errorf(CodeInvalidRequest, "The message has no method, result or error, so it is not JSON-RPC.")
	}
	return m, nil
}

func (m *Message) read(s *rawjson.Scanner, name string) (err error) {
	null := s.Kind() == 'n'
	switch {
	case name == "params" && !null:
		m.Params, err = s.Object()
		return err
	case name == "result" && !null:
		m.Result, err = s.Object()
		return err
	}
	value, err := s.Value()
	switch name {
	case "id":
		m.ID = value
	case "method":
		m.Method = rawjson.Unquote(value)
	case "result":
		m.Result = rawjson.Object{}
	case "error":
		if !null {
			m.Error = parseError(value)
		}
	}
	return err
}

// Size returns about how many bytes [Message.Append] adds.
func (m *Message) Size() int {
	return 64 + len(m.ID) + len(m.Method) + m.Params.Size() + m.Result.Size()
}

// Append appends the message to dst, on one line.
func (m *Message) Append(dst []byte) []byte {
	start := len(dst)
	dst = append(dst, `{"jsonrpc":"2.0"`...)
	if m.ID != nil {
		dst = append(append(dst, `,"id":`...), m.ID...)
	}
	switch {
	case m.Method != "":
		dst = rawjson.AppendQuote(append(dst, `,"method":`...), m.Method)
		if m.Params != nil {
			dst = m.Params.Append(append(dst, `,"params":`...))
		}
	case m.Error != nil:
		dst = append(append(dst, `,"error":`...), rawjson.Of(m.Error)...)
	default:
		dst = m.Result.Append(append(dst, `,"result":`...))
	}
	flatten(dst[start:])
	return append(dst, '}')
}

// flatten blanks the line ends that an HTTP peer may put between tokens. Valid
// JSON has none inside a string.
func flatten(data []byte) {
	for _, end := range []byte("\n\r") {
		for rest := data; ; {
			i := bytes.IndexByte(rest, end)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i:]
		}
	}
}
