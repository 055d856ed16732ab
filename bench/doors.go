package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/model/modeltest"
)

// A door times a trial through one interface. It returns 0 if the trial cannot go through it.
type door func(*world, toolTrial) (time.Duration, error)

func (w *world) overStdio(t toolTrial) (time.Duration, error) {
	return w.served(w.patchbay(t.config, "serve"), "", t, t.toolCall, t.opening())
}

func (w *world) overHTTP(t toolTrial) (time.Duration, error) {
	port, err := freePort()
	if err != nil {
		return 0, err
	}
	return w.served(w.patchbay(t.config, "serve", "--no-auth", "--http", port), port, t, t.toolCall, t.opening())
}

func (w *world) byPeer(t toolTrial) (time.Duration, error) {
	if t.peer == "" {
		return 0, nil
	}
	var opening []toolCall
	if t.onPage {
		opening = []toolCall{openTheirPage}
	}
	chromium, _ := exec.LookPath("chromium") // Playwright says so if there is none.
	words := map[string][]string{
		filesPeer: {"mcp-server-filesystem", w.dir},
		sqlPeer:   {"dbhub", "--transport", "stdio", "--dsn", "sqlite://" + w.dir + "/data.db"},
		// With the site as its proxy, nothing that the browser asks for leaves the machine.
		browserPeer: {"playwright-mcp", "--headless", "--isolated", "--no-sandbox", "--executable-path", chromium, "--proxy-server", w.site.URL},
	}[t.peer]
	return w.served(w.command(w.peer("peers", "node_modules", ".bin", words[0]), words[1:]...), "", t, t.theirs, opening)
}

// opening returns the calls that must come first. A page's elements get their numbers from its outline.
func (t toolTrial) opening() []toolCall {
	if !t.onPage {
		return nil
	}
	return []toolCall{openPage, {"browser_outline", `{}`, `[1] button "Go"`}}
}

// served times c on a running server.
func (w *world) served(server *exec.Cmd, port string, t toolTrial, c toolCall, opening []toolCall) (time.Duration, error) {
	s, err := connect(server, port)
	if err != nil {
		return 0, err
	}
	defer s.close()
	for _, first := range opening {
		if _, err := s.call(first.in(run{world: w})); err != nil {
			return 0, err
		}
	}
	return w.repeat(t.input, t.around, func(r run) (time.Duration, error) { return s.call(c.in(r)) })
}

func (w *world) byCall(t toolTrial) (time.Duration, error) {
	if t.onPage {
		return 0, nil
	}
	return w.repeat(t.input, t.around, func(r run) (time.Duration, error) {
		c := t.in(r)
		return timeToExit(w.patchbay(t.config, "call", c.tool, "--yes", "--args", c.args), c.want)
	})
}

// byAsk times a whole question, in which a scripted model makes the calls and checks their results.
func (w *world) byAsk(t toolTrial) (time.Duration, error) {
	return w.repeat(t.input, t.around, func(r run) (time.Duration, error) {
		var script strings.Builder
		r.n = 1 // Each question opens the page anew.
		for _, c := range append(t.opening(), t.toolCall) {
			c = c.in(r)
			check := "expect " + c.want
			if c.want == picture {
				check = "images 1"
			}
			fmt.Fprintf(&script, "call %s %s\n\nlacks Error:\n%s\n", c.tool, c.args, check)
		}
		return withModel(script.String()+"say Done.", w.patchbay(t.config, "ask", "--yes", "Go"), "Done.")
	})
}

// withModel times a command whose model plays script.
func withModel(script string, cmd *exec.Cmd, want string) (time.Duration, error) {
	model, err := modeltest.New(script)
	if err != nil {
		return 0, err
	}
	cmd.Args = append(cmd.Args, "--model="+modeltest.Model, "--base-url", model.URL, "--api-key-env", "KEY")
	cmd.Env = append(cmd.Env, "KEY="+modeltest.Key)
	took, err := timeToExit(cmd, want)
	return took, errors.Join(model.Close(), err)
}

func (c toolCall) in(r run) toolCall {
	return toolCall{c.tool, r.fill(c.args), r.fill(c.want)}
}
