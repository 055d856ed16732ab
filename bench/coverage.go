package main

import (
	"fmt"
	"slices"
	"strings"
)

// checkCoverage fails if the binary has a tool or a command that the sweep would leave out.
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
	if missing := slices.Concat(tools, commands); len(missing) > 0 {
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

// listedCommands returns the commands below parent, as shell completion offers them.
func (w *world) listedCommands(parent string) (names []string, err error) {
	out, err := w.shell("patchbay __complete help " + parent + " ''")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(out) {
		if name, _, isCommand := strings.Cut(line, "\t"); isCommand {
			name = strings.TrimSpace(parent + " " + name)
			below, err := w.listedCommands(name)
			if err != nil {
				return nil, err
			}
			names = append(append(names, name), below...)
		}
	}
	return names, nil
}
