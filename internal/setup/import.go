package setup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/hosts"
)

// An arrival is a host's entry on its way into Patchbay's config.
type arrival struct {
	*hosts.Entry
	host *hosts.Host
	// obstacle says why it cannot come, if it cannot.
	obstacle string
	// table is the server in Patchbay's config, and fresh says that it was added for this entry.
	table *config.Server
	fresh bool
}

// arrivals lists the servers in a host's config, other than Patchbay.
func (p *Plan) arrivals(h *hosts.Host, doc *config.Document) ([]*arrival, error) {
	entries, err := h.Entries(doc)
	var all []*arrival
	for _, e := range entries {
		if e.Server != nil {
			if p.hide(e.Server); isGateway(e) {
				continue
			}
		}
		all = append(all, &arrival{Entry: e, host: h, obstacle: obstacle(h, e)})
	}
	return all, err
}

func obstacle(h *hosts.Host, e *hosts.Entry) string {
	switch key := e.HostOnly(); {
	case e.Err != nil:
		return strings.ReplaceAll(e.Err.Error(), "\n", ". ")
	case e.Nested():
		return "it belongs to the project " + e.Project
	case e.Extension():
		return "an extension of " + h.Title + " supplies it"
	case strings.Contains(strings.ToLower(key), "auth"), key == "scopes":
		return fmt.Sprintf("it needs OAuth, and %s holds the login", h.Title)
	case key != "":
		return fmt.Sprintf("it relies on %s for its %s", h.Title, key)
	case e.Server.Command+e.Server.URL+e.Server.Builtin == "":
		return "it has no command or url"
	case e.Name == entryName:
		return "it has Patchbay's own name"
	}
	return ""
}

func (a *arrival) outcome(status Status, detail string) Outcome {
	if a.table != nil && a.table.Name != a.Name && a.obstacle == "" {
		detail = "as " + a.table.Name + ", " + detail
	}
	return Outcome{Name: a.Name, From: a.host.Name, Status: status, Detail: detail}
}

// Import adds the servers of a host's config to Patchbay's. With no host, it
// recognizes the file's. With no file either, it takes every installed host's.
func (p *Plan) Import(ctx context.Context, h *hosts.Host, file string) error {
	all, err := p.gather(h, file)
	if err != nil {
		return err
	}
	answers, err := p.admit(ctx, all)
	if err != nil {
		return err
	}
	for _, a := range all {
		if a.obstacle != "" {
			p.report(a.outcome(Skipped, a.obstacle))
			continue
		}
		answer, status := answers[a.table.Name], Present
		if a.fresh {
			status = Added
			p.suggestBuiltin(a.table)
			p.remindHosts(a.table)
		}
		switch {
		case !a.table.On():
			p.report(a.outcome(status, "disabled"))
		case answer != nil && answer.err != nil:
			p.report(a.outcome(status, "did not answer"))
			p.note("%v", answer.err)
		default:
			p.report(a.outcome(status, answer.String()))
		}
		if err := p.addRules(a, answer, false); err != nil {
			return err
		}
	}
	if len(all) == 0 {
		p.note("There are no servers to import.")
	}
	return nil
}

func (p *Plan) gather(h *hosts.Host, file string) ([]*arrival, error) {
	if file != "" {
		doc, err := config.ReadDocument(file)
		if err != nil {
			return nil, err
		}
		if h == nil {
			h = hosts.Recognize(doc)
			// A file that only has the form of a host's may be Patchbay's, or pasted from anywhere.
			h.Dialect.Lenient = h.Dialect.Lenient || !doc.Foreign()
		}
		return p.arrivals(h, doc)
	}
	installed := hosts.Installed()
	if installed == nil {
		return nil, errors.New("no host's config was found for this user. Name one, as in `patchbay import path/to/mcp.json`")
	}
	var all []*arrival
	for _, h := range installed {
		some, err := p.gather(h, h.Config.Find())
		if err != nil {
			p.note("%s was left out: %v", h.Title, err)
		}
		all = append(all, some...)
	}
	return all, nil
}

// admit writes the arrivals that have no obstacle, and starts those that are enabled.
func (p *Plan) admit(ctx context.Context, all []*arrival) (map[string]*answer, error) {
	if err := p.merge(all); err != nil {
		return nil, err
	}
	var names []string
	for _, a := range all {
		if a.obstacle == "" && a.table.On() {
			names = append(names, a.table.Name)
		}
	}
	return p.ask(ctx, names...)
}
