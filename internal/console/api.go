package console

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// maxBody bounds what the page may send, a call's arguments included.
const maxBody = 16 << 20

// A visit is a request by someone who is signed in.
type visit struct {
	*http.Request
	session *session
	caller  *call.Caller
	// admin says that the visitor sees and decides for everyone.
	admin bool
}

// onlyUser returns the user to whose records the visitor is kept, or "" for none.
func (v *visit) onlyUser() string {
	if v.admin {
		return ""
	}
	return v.caller.User
}

// An endpoint answers a visit, unless it returns an error.
type endpoint func(http.ResponseWriter, *visit) error

// answer makes an endpoint that sends what f returns as JSON.
func answer[T any](f func(*visit) (T, error)) endpoint {
	return func(w http.ResponseWriter, v *visit) error {
		data, err := f(v)
		if err == nil {
			send(w, http.StatusOK, data)
		}
		return err
	}
}

// done is the answer to a request that has nothing to tell.
type done struct{}

func send(w http.ResponseWriter, status int, data any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(rawjson.Of(data)) // a page that has gone misses nothing
}

// A refusal is an error in a request, with the status that says so.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// A failure is how the page learns of an error.
type failure struct {
	Error string `json:"error"`
	// Team says that a token would let the visitor in.
	Team bool `json:"team,omitzero"`
}

func (c *Console) fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if r, ok := errors.AsType[*refusal](err); ok {
		status = r.status
	}
	send(w, status, failure{c.gateway.Masker().Text(err.Error()), c.opts.Team != nil})
}

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, refuse(http.StatusRequestEntityTooLarge, "The request is larger than the limit of %s. Send less, or use `patchbay call`.", text.Size(tooLarge.Limit))
	}
	return body, err
}

func decodeBody[T any](r *http.Request) (into T, err error) {
	body, err := readBody(r)
	if err != nil {
		return into, err
	}
	if err := rawjson.Decode(body, &into); err != nil {
		return into, refuse(http.StatusBadRequest, "The request cannot be read: %v. Reload the page.", err)
	}
	return into, nil
}
