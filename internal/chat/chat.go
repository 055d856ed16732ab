package chat

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/agent"
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/conversation"
	"github.com/patchbay/patchbay/internal/lineedit"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

// Help says what can be typed in a chat.
const Help = `@URI                 attach a resource
/NAME [key=value…]   run a server's prompt
/new                 start a new conversation
/tools               list the tools
/trace               show every step, or stop showing them
/help                show this
/exit                leave, as Ctrl-D does

Tab completes those. Alt-Enter starts a new line, and Up recalls a message.
Ctrl-C cancels the work on a question, and keeps the conversation.`

// recapChars bounds each message that a resumed chat shows again.
const recapChars = 600

// A Chat takes question after question to an agent.
type Chat struct {
	Agent   *agent.Agent
	Printer *Printer
	// HistoryFile keeps what is typed, if the agent saves its conversation.
	HistoryFile string
}

// Play takes each line of in as a message, and stops at the first that fails.
func (c *Chat) Play(ctx context.Context, in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, agent.MaxInput)
	for {
		more, err := term.Await(ctx, func() (bool, error) { return lines.Scan(), lines.Err() })
		if errors.Is(err, bufio.ErrTooLong) {
			return call.Errorf(call.Invalid, "a line of the input is over %s, which no model takes. Send a part of it, or name the file so that the model can search it.", text.Size(agent.MaxInput))
		}
		if !more {
			return err
		}
		if err := c.take(ctx, strings.TrimPrefix(lines.Text(), "\uFEFF")); errors.Is(err, errExit) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// Run talks with the person at a terminal until they leave or ctx ends. It takes
// Ctrl-C for itself, so ctx must not end with that.
func (c *Chat) Run(ctx context.Context, keyboard *os.File) error {
	// Between two questions there is a moment in which nothing else would catch it.
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, os.Interrupt)
	defer signal.Stop(caught)
	defer c.part()
	defer term.Mute(keyboard)()

	editor := lineedit.New(keyboard, c.Printer.steps)
	editor.Complete = c.complete
	var err error
	if editor.History, err = loadHistory(c.HistoryFile); err != nil {
		c.Printer.line("! earlier messages cannot be recalled: %v", err)
	}
	c.greet()
	for interrupted := false; ctx.Err() == nil; {
		c.Printer.say("")
		message, err := term.Await(ctx, func() (string, error) { return editor.Read("> ") })
		again := interrupted
		switch interrupted = errors.Is(err, lineedit.ErrInterrupted); {
		case errors.Is(err, io.EOF), interrupted && again:
			return nil
		case interrupted:
			c.Printer.line("Press Ctrl-C again to leave.")
		case err != nil:
			editor.Abandon()
			return err
		case !c.answer(ctx, message):
			return nil
		}
	}
	return ctx.Err()
}

// answer deals with a typed message and whatever goes wrong, and reports whether the chat goes on.
func (c *Chat) answer(ctx context.Context, message string) bool {
	if c.Agent.Archive != nil && strings.TrimSpace(message) != "" {
		if err := addHistory(c.HistoryFile, c.Agent.Gateway.Masker().Text(message)); err != nil {
			c.Printer.line("! this message cannot be kept for recall: %v", err)
		}
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	switch err := c.take(ctx, message); {
	case errors.Is(err, errExit):
		return false
	case errors.Is(err, context.Canceled):
		c.Printer.line("Cancelled.")
	case err != nil:
		c.Printer.say("! " + err.Error())
	}
	return true
}

var errExit = errors.New("the user has left")

// take obeys a command of the chat's own, or else asks the agent.
func (c *Chat) take(ctx context.Context, message string) error {
	if strings.TrimSpace(message) == "" {
		return nil
	}
	switch strings.TrimRight(message, " \t\r\n") {
	case "/exit", "/quit":
		return errExit
	case "/help":
		c.Printer.say(Help)
	case "/new":
		c.Agent.Resume(&conversation.Conversation{})
		c.Printer.line("This is a new conversation.")
	case "/tools":
		c.listTools(ctx)
	case "/trace":
		if c.Printer.Trace = !c.Printer.Trace; c.Printer.Trace {
			c.Printer.line("Every step will be shown.")
		} else {
			c.Printer.line("Only calls will be shown.")
		}
	default:
		return c.Agent.Ask(ctx, agent.Question{Text: message})
	}
	return nil
}

func (c *Chat) listTools(ctx context.Context) {
	var names []string
	for _, t := range c.Agent.Gateway.Catalog(ctx, c.Agent.Caller).Tools {
		names = append(names, t.Name)
	}
	c.Printer.say(text.Count(len(names), "tool") + ": " + strings.Join(names, ", "))
}

// complete returns the commands, prompts and resources that start with word.
func (c *Chat) complete(word string) []string {
	words := []string{"/exit", "/help", "/new", "/tools", "/trace"}
	known := c.Agent.Gateway.Known(c.Agent.Caller)
	for _, t := range known.Prompts {
		words = append(words, "/"+t.Name)
	}
	for _, t := range known.Resources {
		words = append(words, "@"+t.Definition.Text("uri"))
	}
	for _, t := range known.Templates {
		start, _, _ := strings.Cut(t.Definition.Text("uriTemplate"), "{")
		words = append(words, "@"+start)
	}
	return slices.DeleteFunc(words, func(w string) bool { return !strings.HasPrefix(w, word) })
}

// greet names the model, and shows where a resumed conversation left off.
func (c *Chat) greet() {
	tools := len(c.Agent.Gateway.Known(c.Agent.Caller).Tools)
	c.Printer.line("%s, with %s. /help says more.", c.Agent.Model.Endpoint, text.Count(tools, "tool"))
	entries := c.Agent.Conversation().Entries
	for _, e := range slices.Backward(entries) {
		if e.Message.Role == model.FromUser {
			c.Printer.line("Going on from %s:\n\n> %s", e.Time.Local().Format("2 Jan 15:04"), text.Clip(e.Message.Text, recapChars))
			if last := entries[len(entries)-1].Message; last.Role == model.FromModel {
				c.Printer.line("%s", text.Clip(last.Text, recapChars))
			}
			return
		}
	}
}

func (c *Chat) part() {
	if id := c.Agent.Conversation().ID; id != "" && c.Agent.Archive != nil {
		c.Printer.line("To go on later: patchbay chat --resume %s", id)
	}
}
