package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/weburl"
)

// check reports a table that does not describe exactly one server.
func (s *Server) check() error {
	kinds := 0
	for _, key := range []string{s.Command, s.URL, s.Builtin} {
		if key != "" {
			kinds++
		}
	}
	switch {
	case kinds == 0:
		return errors.New("it has no command, url or builtin. Add one of them")
	case kinds > 1:
		return errors.New("it has more than one of command, url and builtin. Keep one")
	case s.Sandbox != nil && s.Command == "":
		return errors.New("it has a sandbox but no command, and only a child process can be confined. Remove sandbox")
	case s.URL != "" && weburl.Parse(s.URL) == nil:
		return fmt.Errorf("its url is not an http or https address. Write it as in url = %q", "https://example.com/mcp")
	}
	return s.checkLimits()
}

// checkLimits refuses a limit that the server would ignore, and that its user would trust.
func (s *Server) checkLimits() error {
	for _, limit := range []struct {
		key      string
		set      bool
		builtins []string
	}{
		{"hide", s.Hide != nil, []string{"files", "docs"}},
		{"repos", s.Repos != nil, []string{"github"}},
		{"operations", s.Operations != nil, []string{"openapi"}},
	} {
		if limit.set && !slices.Contains(limit.builtins, s.Builtin) {
			return fmt.Errorf("%s would limit nothing here: it is for builtin = %s. Remove it, and use disabled_tools or [[rules]]",
				limit.key, text.List(limit.builtins, "or"))
		}
	}
	return nil
}
