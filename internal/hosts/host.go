// Package hosts knows the programs that start MCP servers: where each keeps its
// config, how it launches a server, and what it cannot take.
package hosts

import (
	"fmt"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/text"
)

// A Host is a program that starts MCP servers for a model.
type Host struct {
	Name    string // as typed on the command line
	Title   string // as its makers write it
	Serving Serving
}

// Serving is what the gateway fits to the host that started it.
type Serving struct {
	// Asks says that the host itself asks its user before a call that is not a read.
	Asks bool
	// OwnSearch says that the host keeps a long tool list out of the model's context.
	OwnSearch bool
	// PageBytes is the size above which the host cuts a result, or 0 if that is unknown.
	PageBytes int
	// Patience is how long a tool list may wait for servers that are not cached,
	// safely under what the host waits, or 0 if that is unknown.
	Patience time.Duration
}

// Find returns the host with the given name.
func Find(name string) (*Host, error) {
	for _, h := range All() {
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
	}
	return nil, fmt.Errorf("there is no host called %q.%s The hosts are %s", name, text.Suggest(name, Names()), text.List(Names(), "and"))
}

// Names returns the names of all hosts.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}
