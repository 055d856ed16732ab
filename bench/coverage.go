package main

import (
	"fmt"
	"slices"
	"strings"
)

// checkCoverage fails if the binary has a built-in server, a tool or a command that the sweep would leave out.
func (w *world) checkCoverage() error {
	tools, err := w.listedTools("config.toml", "many.toml")
	if err != nil {
		return err
	}
	for _, t := range toolTrials() {
		tools = slices.DeleteFunc(tools, func(name string) bool { return name == t.tool })
	}
	commands, err := w.listedCommands("")
	if err != nil {
		return err
	}
	commands = slices.DeleteFunc(commands, func(name string) bool {
		return elsewhere[name] != "" || slices.ContainsFunc(commandTrials(), func(t commandTrial) bool { return t.name == name })
	})
	kinds, err := w.completions("add NAME --builtin")
	if err != nil {
		return err
	}
	kinds = slices.DeleteFunc(kinds, func(kind string) bool { return strings.Contains(builtins, fmt.Sprintf("builtin = %q", kind)) })
	if missing := slices.Concat(kinds, tools, commands); len(missing) > 0 {
		return fmt.Errorf("the sweep has no trial of %q. Add one to bench/tools.go or bench/commands.go", missing)
	}
	return nil
}

func (w *world) listedTools(configs ...string) (names []string, err error) {
	for _, config := range configs {
		s, err := connect(w.patchbay(config, "serve"), "")
		if err != nil {
			return nil, err
		}
		list, err := s.send(request("tools/list", "{}"))
		if s.close(); err != nil {
			return nil, err
		}
		for _, tool := range list.Result.Tools {
			names = append(names, tool.Name)
		}
	}
	return names, nil
}

// listedCommands returns the commands below parent.
func (w *world) listedCommands(parent string) (names []string, err error) {
	children, err := w.completions("help " + parent)
	for _, child := range children {
		name := strings.TrimSpace(parent + " " + child)
		below, err := w.listedCommands(name)
		if err != nil {
			return nil, err
		}
		names = append(append(names, name), below...)
	}
	return names, err
}

// completions returns the words that a shell would offer after a command line.
func (w *world) completions(after string) (words []string, err error) {
	out, err := w.shell("patchbay __complete " + after + " ''")
	for line := range strings.Lines(out) {
		if !strings.HasPrefix(line, ":") { // That line tells the shell what else to do.
			words = append(words, strings.Fields(line)[0])
		}
	}
	return words, err
}
