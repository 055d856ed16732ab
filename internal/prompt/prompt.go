// Package prompt puts an elicitation to the person at a terminal.
package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/approval"
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/lineedit"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/wire"
)

// Capabilities are those of a client that asks through a [Terminal].
const Capabilities = `{"elicitation":{"form":{},"url":{}}}`

// A Terminal asks one question at a time.
type Terminal struct {
	out  io.Writer
	read func(prompt string) (string, error)
}

// Open returns nil unless a person can read out and type into in.
func Open(in io.Reader, out io.Writer) *Terminal {
	if !term.Is(in) || !term.Is(out) {
		return nil
	}
	return &Terminal{out: out, read: lineedit.New(in, out).Read}
}

// Elicit is a [call.Asker]. Ctrl-C and Ctrl-D decline.
func (t *Terminal) Elicit(_ context.Context, method string, params rawjson.Object) (rawjson.Object, error) {
	if method != wire.Elicit {
		return nil, call.Unsupported(method)
	}
	answer, err := t.Ask(params)
	if errors.Is(err, context.Canceled) {
		return Declined(), nil
	}
	return answer, err
}

// Declined returns the answer of a person who refuses an elicitation.
func Declined() rawjson.Object { return rawjson.Object{}.WithText("action", "decline") }

// Ask is [Terminal.Elicit] for a caller that has more to stop: Ctrl-C gives [context.Canceled].
func (t *Terminal) Ask(params rawjson.Object) (rawjson.Object, error) {
	t.say(params.Text("message"))
	if params.Text("mode") == "url" {
		t.say("Open this address in your browser, if you trust it: " + params.Text("url"))
	}
	content, err := t.fill(params.Object("requestedSchema"))
	switch {
	case errors.Is(err, lineedit.ErrInterrupted):
		return nil, context.Canceled
	case errors.Is(err, io.EOF):
		return Declined(), nil
	case err != nil:
		return nil, err
	}
	answer := rawjson.Object{}.WithText("action", "accept")
	if params.Text("mode") != "url" {
		answer = answer.With("content", content.Value())
	}
	return answer, nil
}

// Confirm asks a question whose answer is no unless the person says yes.
func (t *Terminal) Confirm(question string) bool {
	return t.confirm(question) == nil
}

// confirm returns [io.EOF] for a no.
func (t *Terminal) confirm(question string) error {
	answer, err := t.read(term.Safe(question) + " [y/N] ")
	if err == nil && !isYes(answer) {
		return io.EOF
	}
	return err
}

func isYes(answer string) bool {
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func (t *Terminal) say(s string) { fmt.Fprintln(t.out, term.Safe(s)) }

func (t *Terminal) fill(form rawjson.Object) (rawjson.Object, error) {
	fields, content := form.Object("properties"), rawjson.Object{}
	if len(fields) == 0 {
		return content, t.confirm("Go on?")
	}
	required := rawjson.Strings(form.Get("required"))
	for _, field := range fields {
		value, err := t.field(field, slices.Contains(required, field.Name))
		if err != nil {
			return nil, err
		}
		if value != nil {
			content = content.With(field.Name, value)
		}
	}
	return content, nil
}

// field asks until the answer fits. It returns nil for an optional field that is left empty.
func (t *Terminal) field(field rawjson.Member, required bool) (rawjson.Value, error) {
	definition := rawjson.AsObject(field.Value)
	alone := schema.Compile(rawjson.Object{}.WithText("type", "object").With("properties", rawjson.Object{field}.Value()).Value())
	label, several := cmp.Or(definition.Text("title"), field.Name), definition.Text("type") == "array"
	choices, legend := choicesOf(definition)
	if description := definition.Text("description"); description != "" {
		t.say(description)
	}
	for _, line := range legend {
		t.say(line)
	}
	if several && choices != nil {
		label += " (any of " + strings.Join(choices, ", ") + ")"
	} else if choices != nil {
		label += " (" + text.List(choices, "or") + ")"
	}
	if definition.Has("default") {
		label += " [" + rawjson.Plain(definition.Get("default")) + "]"
	}
	for {
		answer, err := t.read(term.Safe(text.OneLine(label)) + ": ")
		switch answer = strings.TrimSpace(answer); {
		case err != nil:
			return nil, err
		case answer == "" && (!required || definition.Has("default")):
			return definition.Get("default"), nil
		case answer == "":
			t.say("This needs an answer. Ctrl-D declines.")
			continue
		}
		if several && choices != nil {
			answer = pickSeveral(answer, choices)
		}
		if answer = pick(answer, choices); definition.Text("type") == "boolean" && slices.Contains(choices, answer) {
			return rawjson.Of(isYes(answer)), nil
		}
		checked, err := alone.Check(rawjson.Object{}.With(field.Name, alone.FromText(field.Name, answer)).Value())
		if err == nil {
			return rawjson.AsObject(checked).Get(field.Name), nil
		}
		if choices != nil && !several {
			t.say("Type " + text.List(choices, "or") + ", or the start of one.")
		} else {
			t.say(err.Error())
		}
	}
}

// choicesOf returns the values that a field offers, and a line for each that has a title.
func choicesOf(definition rawjson.Object) (choices, legend []string) {
	switch definition.Text("type") {
	case "boolean":
		return []string{"yes", "no"}, nil
	case "array":
		definition = definition.Object("items")
	}
	titles := rawjson.AsArray(definition.Get("enumNames"))
	for _, value := range rawjson.AsArray(definition.Get("enum")) {
		choices = append(choices, rawjson.Plain(value))
	}
	for _, encoded := range slices.Concat(rawjson.AsArray(definition.Get("oneOf")), rawjson.AsArray(definition.Get("anyOf"))) {
		option := rawjson.AsObject(encoded)
		choices, titles = append(choices, rawjson.Plain(option.Get("const"))), append(titles, option.Get("title"))
	}
	for i, title := range titles[:min(len(titles), len(choices))] {
		if title != nil {
			legend = append(legend, "  "+choices[i]+": "+rawjson.Plain(title))
		}
	}
	return choices, legend
}

// pickSeveral returns the list of what answer picks, between its commas.
func pickSeveral(answer string, choices []string) string {
	var picked []string
	for part := range strings.SplitSeq(answer, ",") {
		picked = append(picked, pick(strings.TrimSpace(part), choices))
	}
	return string(rawjson.Of(picked))
}

// pick returns the one choice that begins with answer, or else answer itself. To a confirmation, yes means once.
func pick(answer string, choices []string) string {
	matches := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool {
		return !strings.HasPrefix(strings.ToLower(choice), strings.ToLower(answer))
	})
	if len(matches) == 1 {
		return matches[0]
	}
	if len(matches) == 0 && isYes(answer) && slices.Contains(choices, string(approval.Once)) {
		return string(approval.Once)
	}
	return answer
}
