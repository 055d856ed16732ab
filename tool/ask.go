package tool

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// ErrDeclined is returned by [Ask] when the user says no or dismisses the question.
var ErrDeclined = errors.New("the user declined, so nothing was done")

// Ask asks the user to fill in a form whose fields are those of the flat struct
// T. With struct{} it asks for a plain yes.
//
// While the answer is outstanding Ask returns an error, which the handler must
// return. The handler then runs again from its start, and this time Ask returns
// the answer. So ask before changing anything, and ask in the same order each time.
func Ask[T any](ctx context.Context, message string) (T, error) {
	var value T
	input, err := inputOf[T]()
	if err != nil {
		return value, err
	}
	c := callOf(ctx)
	c.asked++
	key := "question" + strconv.Itoa(c.asked)
	// Earlier answers travel in the request's state. It needs no signature, since
	// whoever could forge it could as well have given those answers.
	answers := append(rawjson.AsObject(rawjson.Value(c.State)), rawjson.AsObject(c.Responses)...)
	answer := answers.Object(key)
	if answer == nil {
		form := rawjson.AsObject(input.doc).Without("additionalProperties")
		return value, &question{key: key, message: message, form: form, answers: answers}
	}
	if answer.Text("action") != "accept" {
		return value, ErrDeclined
	}
	content, err := input.schema().Check(answer.Get("content"))
	if err != nil {
		return value, fmt.Errorf("the user's answer does not fit the form: %w", err)
	}
	return input.decode(content)
}

// A question interrupts a handler until the user has answered.
type question struct {
	key, message  string
	form, answers rawjson.Object
}

func (q *question) Error() string { return "waiting for the user to answer: " + q.message }

func (q *question) result() rawjson.Object {
	params := rawjson.Object{}.WithText("message", q.message).With("requestedSchema", q.form.Value())
	request := rawjson.Object{}.WithText("method", "elicitation/create").With("params", params.Value())
	return rawjson.Object{}.WithText("resultType", "input_required").
		With("inputRequests", rawjson.Object{}.With(q.key, request.Value()).Value()).
		WithText("requestState", string(q.answers.Value()))
}
