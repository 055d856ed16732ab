package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// sweep times every tool through every interface, and every command, at the usual size and at ten times that.
func (b *bench) sweep(wanted *regexp.Regexp) error {
	tools := slices.DeleteFunc(toolTrials(), func(t toolTrial) bool { return !wanted.MatchString("sweep " + t.tool) })
	commands := slices.DeleteFunc(commandTrials(), func(t commandTrial) bool { return !wanted.MatchString("sweep " + t.name) })
	if len(tools)+len(commands) == 0 {
		return nil
	}
	var worlds []*world
	for _, scale := range []int{1, 10} {
		w, err := b.newWorld(scale)
		if err != nil {
			return err
		}
		defer w.site.Close()
		worlds = append(worlds, w)
	}
	if err := worlds[0].checkCoverage(); err != nil {
		return err
	}

	var failures []error
	// cell gives the milliseconds in each world that the input tells apart.
	cell := func(name string, in input, timed func(*world) (time.Duration, error)) string {
		var figures []string
		for _, w := range worlds[:min(1+in.usual, len(worlds))] {
			if took, err := timed(w); err != nil {
				figures, failures = append(figures, "**failed**"), append(failures, fmt.Errorf("%s, at %d times the usual size: %w", name, w.scale, err))
			} else if took > 0 {
				figures = append(figures, figure(took.Seconds()*1000))
			}
		}
		return strings.Join(figures, " / ")
	}
	fmt.Print("\n| Command | Usual input | Start to exit, ms |\n| --- | --- | --- |\n")
	for _, t := range commands {
		fmt.Printf("| `%s` | %s | %s |\n", t.name, t.input, cell(t.name, t.input, func(w *world) (time.Duration, error) { return w.timeCommand(t) }))
	}
	fmt.Print("\n| Tool | Usual input | stdio, ms | HTTP | `call` | `ask` | Peer on stdio |\n| --- | --- | --- | --- | --- | --- | --- |\n")
	for _, t := range tools {
		var cells []string
		for _, through := range []door{(*world).overStdio, (*world).overHTTP, (*world).byCall, (*world).byAsk, (*world).byPeer} {
			cells = append(cells, cell(t.tool, t.input, func(w *world) (time.Duration, error) { return through(w, t) }))
		}
		fmt.Printf("| `%s` | %s | %s |\n", t.tool, t.input, strings.TrimSpace(strings.Join(cells, " | ")+" "+t.peer))
	}
	return errors.Join(failures...)
}

func (in input) String() string {
	if in.usual == 0 {
		return ""
	}
	return fmt.Sprint(in.usual, " ", in.what)
}
