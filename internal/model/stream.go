package model

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"
)

const (
	// maxSilence is long because a local model on a CPU can take minutes over a prompt.
	maxSilence     = 10 * time.Minute
	maxStreamBytes = 256 << 20
)

// stream makes one request and reads its reply to the end.
func (c *Client) stream(ctx context.Context, body []byte, emit func(Delta)) (*Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(maxSilence, func() { cancel(c.fault(CutStream, "nothing came for "+maxSilence.String())) })
	defer silence.Stop()

	resp, err := c.send(ctx, exchange{c.api.path(), body, c.Retries, func(fault *Error) {
		silence.Reset(maxSilence)
		emit(Delta{Retry: fault.happened()})
	}})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if fault := c.notAStream(resp); fault != nil {
		return nil, fault
	}

	resp.Body = http.MaxBytesReader(nil, resp.Body, maxStreamBytes)
	events, r := ssestream.NewDecoder(resp), c.api.reader(emit)
	for events.Next() {
		silence.Reset(maxSilence)
		data := bytes.TrimSpace(events.Event().Data)
		if len(data) == 0 {
			continue
		}
		err := r.event(data)
		if errors.Is(err, io.EOF) {
			break
		}
		if failure, ok := errors.AsType[streamFailure](err); ok {
			fault := c.refusal(0, []byte(failure))
			fault.midStream = true
			return nil, fault
		}
		if err != nil {
			return nil, c.fault(Refused, "its stream cannot be read: "+err.Error())
		}
	}
	if reply := r.reply(); reply != nil {
		drain(resp.Body, silence)
		return reply, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	fault := c.fault(CutStream, "")
	if err := events.Err(); err != nil {
		fault.Said = err.Error()
	}
	fault.midStream = true
	return nil, fault
}

// drain reads a stream's last bytes, so that the next step can use its connection.
// It waits only briefly, for a server may leave a finished stream open.
func drain(body io.Reader, abort *time.Timer) {
	abort.Reset(50 * time.Millisecond)
	_, _ = io.Copy(io.Discard, body)
}

// A streamFailure is the JSON of an error that came inside a stream.
type streamFailure string

func (f streamFailure) Error() string { return string(f) }

// notAStream says what a successful response is, if not a stream of events.
func (c *Client) notAStream(resp *http.Response) *Error {
	switch kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); kind {
	case "text/html":
		fault := c.fault(WrongEndpoint, "a web page came back")
		fault.path = c.api.path()
		return fault
	case "application/json":
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxFaultBytes))
		if failed(body) {
			return c.refusal(0, body)
		}
		return c.fault(NoStream, "")
	}
	return nil
}
