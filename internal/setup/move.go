package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/policy"
	"github.com/patchbay/patchbay/internal/upstream"
	"github.com/patchbay/patchbay/tool"
)

// A move is a server that has left its host.
type move struct {
	// Name is the host's for it, and Table Patchbay's.
	Name  string `json:"name"`
	Table string `json:"table"`
}

// move takes out of a host's config each server that answers through Patchbay.
// It also returns the public names of the tools, other than reads, that the host ran unasked.
func (p *Plan) move(ctx context.Context, h *hosts.Host, file *draft, all []*arrival) (moves []move, approved []string, err error) {
	answers, err := p.try(ctx, all)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range all {
		if a.obstacle != "" {
			p.report(a.outcome(Stays, a.obstacle))
			continue
		}
		answer := answers[a.table.Name]
		if err := errors.Join(p.addRules(a, answer, true), file.set(nil, a.Key...)); err != nil {
			return nil, nil, err
		}
		moves = append(moves, move{a.Name, a.table.Name})
		for _, target := range a.tools(answer, policy.Allow) {
			if target.Class != tool.Read {
				approved = append(approved, target.Name)
			}
		}
		if len(a.Server.Credentials()) > 0 {
			p.note("The backup of %s keeps the tokens that were in it.", file.Path)
		}
		if p.opts.DryRun {
			p.report(a.outcome(Moved, "if it answers through Patchbay"))
		} else {
			p.report(a.outcome(Moved, answer.String()))
		}
		p.suggestBuiltin(a.table)
		if a.table.Command != "" && !h.Launch.Bare {
			p.note("%s hands servers its own environment, and Patchbay does not. If a moved server reads a variable that its table does not name, add it to env_vars there and install again.", h.Title)
		}
	}
	return moves, approved, nil
}

// try gives an obstacle to each arrival that does not work behind Patchbay, and
// leaves only the others in Patchbay's config.
func (p *Plan) try(ctx context.Context, all []*arrival) (map[string]*answer, error) {
	for _, a := range all {
		switch {
		case a.obstacle != "":
		case !a.Server.On():
			a.obstacle = "it is disabled, so it cannot be checked"
		case a.Project != "" && p.opts.Source.Optional: // a project may have a Patchbay config of its own
			a.obstacle = "it belongs to the project " + a.Project
		case strings.Contains(string(a.Server.Entry().Value()), "${workspaceFolder"):
			a.obstacle = "it depends on the project that is open"
		}
	}
	text, secrets, notes := p.own.Text, maps.Clone(p.secrets), p.result.Notes
	answers, err := p.admit(ctx, all)
	if err != nil {
		return nil, err
	}
	p.own.Text, p.own.keys, p.secrets, p.result.Notes = text, nil, secrets, notes
	tried := map[*arrival]string{}
	for _, a := range all {
		if a.obstacle == "" {
			tried[a], a.obstacle = a.table.Name, refusal(a, answers[a.table.Name])
		}
	}
	if err := p.merge(all); err != nil {
		return nil, err
	}
	for a, name := range tried {
		if a.obstacle == "" && a.table.Name != name { // one that stays has left a name free
			return p.try(ctx, all)
		}
	}
	return answers, nil
}

// refusal says why an answer keeps a server in its host, or returns "".
func refusal(a *arrival, answer *answer) string {
	if !a.table.On() {
		return "Patchbay has it as " + a.table.Name + ", which is disabled"
	}
	if answer == nil || answer.err == nil {
		return ""
	}
	if status, ok := errors.AsType[*upstream.StatusError](answer.err); ok && status.Code == http.StatusUnauthorized && len(a.Server.Headers) == 0 && a.Server.BearerTokenVar == "" {
		return "it needs OAuth, and " + a.host.Title + " holds the login"
	}
	cause := answer.err
	if failure, ok := errors.AsType[*upstream.StartError](cause); ok {
		cause = failure.Cause
	}
	return fmt.Sprintf("it did not answer (`patchbay doctor %s` says more): %v", a.host.Name, cause)
}
