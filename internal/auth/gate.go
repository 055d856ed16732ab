package auth

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/tool"
)

// metricsGroup is the group whose members may read a team's metrics.
const metricsGroup = "metrics"

// A Gate decides on HTTP requests. The zero Gate lets in all that come from this machine.
type Gate struct {
	// Verifier checks the token that a request must bear. If it is nil, none is needed.
	Verifier *Verifier
	// Team names the ways in from other machines.
	Team config.Team
}

// A Refusal is the answer to a request that is not let in.
type Refusal struct {
	Status    int
	message   string
	challenge string
}

// Write sends the refusal.
func (f *Refusal) Write(w http.ResponseWriter) {
	if f.challenge != "" {
		w.Header().Set("WWW-Authenticate", f.challenge)
	}
	if f.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	http.Error(w, f.message, f.Status)
}

func forbidden(message string) *Refusal {
	return &Refusal{Status: http.StatusForbidden, message: message}
}

// Check says who makes a request, or why it is refused.
func (g *Gate) Check(r *http.Request) (tool.Identity, *Refusal) {
	if err := g.CheckRoute(r); err != nil {
		return tool.Identity{}, forbidden(err.Error())
	}
	if g.Verifier == nil {
		return tool.Identity{}, nil
	}
	token := Bearer(r)
	who, err := g.Verifier.identify(r.Context(), token, r.URL.Path)
	switch {
	case err == nil:
		return who, nil
	case !errors.Is(err, ErrRefused):
		return who, &Refusal{Status: http.StatusServiceUnavailable, message: "The bearer token cannot be checked at present, so nothing was done. Try again shortly."}
	}
	status, code, advice := http.StatusUnauthorized, "invalid_token", "Send the header Authorization: Bearer TOKEN, with a token from `patchbay token`."
	if token == "" {
		code = ""
	} else if errors.Is(err, errScope) {
		status, code = http.StatusForbidden, "insufficient_scope"
	}
	if g.Verifier.Provider != nil {
		advice = "Sign in at " + g.Verifier.Provider.Issuer + " through your MCP client, or use a token from `patchbay token`."
	}
	return who, &Refusal{status, fmt.Sprintf("Not let in: %v. %s", err, advice), g.challenge(r, code)}
}

func (g *Gate) challenge(r *http.Request, code string) string {
	challenge := `Bearer realm="patchbay"`
	add := func(name, value string) {
		if value != "" {
			challenge += fmt.Sprintf(", %s=%q", name, value)
		}
	}
	add("error", code)
	if p := g.Verifier.Provider; p != nil {
		add("resource_metadata", p.metadataURL(r.URL))
		add("scope", strings.Join(p.Scopes, " "))
	}
	return challenge
}

// CheckMetrics is [Gate.Check] for a reader of metrics, who needs no token unless other machines have a way in.
func (g *Gate) CheckMetrics(r *http.Request) *Refusal {
	if !g.Team.Remote() {
		_, refusal := new(Gate).Check(r)
		return refusal
	}
	who, refusal := g.Check(r)
	if refusal == nil && who.User != "" && !slices.Contains(who.Groups, metricsGroup) {
		return forbidden("Metrics are for the group " + metricsGroup + ". Use a token from `patchbay token create prometheus --group " + metricsGroup + "`.")
	}
	return refusal
}
