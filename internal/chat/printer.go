// Package chat is the agent's terminal: it shows the loop as it runs, and holds
// a conversation with the person at the keyboard.
package chat

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/agent"
	"github.com/patchbay/patchbay/internal/conversation"
	"github.com/patchbay/patchbay/internal/markdown"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	argumentChars = 100 // of a call's line
	errorChars    = 600 // enough for the ways on that a refusal names
	tracedChars   = 2000
)

// JSON returns what writes each event as a line of JSON.
func JSON(out io.Writer) func(agent.Event) {
	// Safe's \u escapes are JSON's too.
	return func(e agent.Event) { fmt.Fprintln(out, term.Safe(string(rawjson.Of(e)))) }
}

// A Printer shows events to a person: the answer on one stream, and the steps
// on another. Whatever a model or tool wrote is made safe first.
type Printer struct {
	answer, steps io.Writer
	// Trace shows every step with its time and tokens, in place of a line for each call.
	Trace bool

	live     *markdown.Stream // nil unless the answer goes to a terminal
	drawable bool             // the steps go to a terminal
	status   bool             // a line that will be erased is showing
	thought  strings.Builder
	running  []string // the calls under way
}

// NewPrinter returns a printer to the given streams.
func NewPrinter(answer, steps io.Writer) *Printer {
	p := &Printer{answer: answer, steps: steps, drawable: term.Drawable(steps)}
	if term.Drawable(answer) {
		p.live = markdown.NewStream(answer)
	}
	return p
}

// Show shows one event.
func (p *Printer) Show(e agent.Event) {
	switch e.Type {
	case agent.Request:
		p.trace("step %d: sent %s and %s to %s", e.Step, text.Count(e.Messages, "message"), text.Count(e.Tools, "tool"), e.Name)
		p.wait("waiting for " + e.Name)
	case agent.Thought:
		if p.thought.Len() == 0 && p.status {
			p.wait("thinking")
		}
		p.thought.WriteString(e.Text)
	case agent.Text:
		if p.live != nil {
			p.traceThought()
			p.Pause()
			p.live.Add(e.Text)
		}
	case agent.Retry:
		p.endText()
		p.line("! %s; trying again", e.Text)
	case agent.Reply:
		p.reply(e)
	case agent.Call:
		p.trace("step %d: call %s %s", e.Step, e.Name, text.Clip(text.OneLine(e.Arguments), tracedChars))
		p.running = append(p.running, e.Name)
		p.waitForCalls()
	case agent.Progress:
		if slices.Contains(p.running, e.Name) {
			p.wait(e.Name + ": " + e.Text)
		}
	case agent.Result:
		p.result(e)
	case agent.Notice:
		p.line("! %s", e.Text)
	case agent.Done, agent.Failure:
		p.endText()
		p.trace("%s: %s, %s, %s", e.Type, text.Count(e.Step, "step"), tokens(e.Usage), elapsed(e.Duration))
	}
}

func (p *Printer) reply(e agent.Event) {
	p.endText()
	// Only now is it known whether the text is the answer, or a remark before calls.
	if said := strings.TrimRight(e.Text, "\n"); p.live == nil && strings.TrimSpace(said) != "" {
		if e.Calls > 0 {
			p.line("%s", said)
		} else {
			fmt.Fprintln(p.answer, term.Safe(said))
		}
	}
	outcome := "the model answered"
	if e.Calls > 0 {
		outcome = "the model asked for " + text.Count(e.Calls, "call")
	}
	p.trace("step %d: %s (%s, %s)", e.Step, outcome, tokens(e.Usage), elapsed(e.Duration))
}

func (p *Printer) result(e agent.Event) {
	if i := slices.Index(p.running, e.Name); i >= 0 {
		p.running = slices.Delete(p.running, i, i+1)
	}
	defer p.waitForCalls()
	size := text.Size(int64(len(e.Text)))
	if e.Images > 0 {
		size += ", " + text.Count(e.Images, "image")
	}
	switch {
	case p.Trace && e.Failed:
		p.line("step %d: %s failed (%s)\n%s", e.Step, e.Name, elapsed(e.Duration), quoted(e.Text))
	case p.Trace:
		p.line("step %d: %s returned %s (%s)\n%s", e.Step, e.Name, size, elapsed(e.Duration), quoted(e.Text))
	case e.Failed:
		p.line("✗ %s: %s", callLine(e.Name, e.Arguments), text.OneLine(text.Clip(e.Text, errorChars)))
	default:
		p.line("✓ %s (%s, %s)", callLine(e.Name, e.Arguments), size, elapsed(e.Duration))
	}
}

// callLine writes a call as `patchbay call` takes it.
func callLine(name, arguments string) string {
	words := []string{name}
	for _, m := range rawjson.AsObject(rawjson.Value(arguments)) {
		value := rawjson.Plain(m.Value)
		if value == "" || strings.ContainsAny(value, " \t\n") {
			value = string(m.Value)
		}
		words = append(words, m.Name+"="+value)
	}
	return text.OneLine(text.Clip(strings.Join(words, " "), len(name)+argumentChars))
}

func quoted(s string) string {
	return "  │ " + strings.ReplaceAll(strings.TrimSpace(text.Clip(s, tracedChars)), "\n", "\n  │ ")
}

func tokens(u model.Usage) string {
	if u.Cached > 0 {
		return fmt.Sprintf("%d tokens in, %d of them cached, %d out", u.Input, u.Cached, u.Output)
	}
	return fmt.Sprintf("%d tokens in, %d out", u.Input, u.Output)
}

func elapsed(d conversation.Duration) string {
	if d := time.Duration(d); d >= time.Second {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d ms", time.Duration(d).Milliseconds())
}

func (p *Printer) endText() {
	p.traceThought()
	if p.Pause(); p.live != nil {
		p.live.End()
	}
}

func (p *Printer) traceThought() {
	if p.thought.Len() > 0 {
		p.trace("thinking:\n%s", quoted(p.thought.String()))
		p.thought.Reset()
	}
}

func (p *Printer) trace(format string, args ...any) {
	if p.Trace {
		p.line(format, args...)
	}
}

// line writes among the steps.
func (p *Printer) line(format string, args ...any) {
	if p.Pause(); p.live != nil {
		p.live.End()
	}
	fmt.Fprintln(p.steps, p.faint(fmt.Sprintf(format, args...)))
}

// say writes among the steps what must not be overlooked.
func (p *Printer) say(s string) { fmt.Fprintln(p.steps, term.Safe(s)) }

func (p *Printer) faint(s string) string {
	if s = term.Safe(s); p.drawable {
		return "\x1b[2m" + s + "\x1b[0m"
	}
	return s
}

func (p *Printer) waitForCalls() {
	if len(p.running) > 0 {
		p.wait("running " + strings.Join(p.running, ", "))
	}
}

// wait says on a terminal what is taking time, until something else is shown.
func (p *Printer) wait(what string) {
	if p.Pause(); p.drawable {
		columns, _ := term.Size(p.steps)
		fmt.Fprint(p.steps, p.faint(term.Fit(term.Safe(text.OneLine(what))+"…", columns-2))) // a line that wraps cannot be erased
		p.status = true
	}
}

// Pause erases the line that says what is taking time, so that others can write.
func (p *Printer) Pause() {
	if p.status {
		fmt.Fprint(p.steps, "\r\x1b[K")
		p.status = false
	}
}
