package auth

import (
	"errors"
	"net/http"

	"github.com/patchbay/patchbay/tool"
)

// A Gate admits requests from this machine.
type Gate struct {
	// Verifier checks the token that a request must bear. If it is nil, none is needed.
	Verifier *Verifier
}

// Admit says who makes a request. If it does not let the request in, it answers it.
func (g *Gate) Admit(w http.ResponseWriter, r *http.Request) (who tool.Identity, admitted bool) {
	if err := CheckLocal(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return who, false
	}
	if g.Verifier == nil {
		return who, true
	}
	who, err := g.Verifier.Identify(r.Context(), Bearer(r))
	if errors.Is(err, ErrRefused) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="patchbay"`)
		http.Error(w, "Not let in: "+err.Error()+". Send the header Authorization: Bearer TOKEN, with a token from `patchbay token`.", http.StatusUnauthorized)
	} else if err != nil {
		http.Error(w, "The bearer token cannot be checked at present. Try again shortly.", http.StatusServiceUnavailable)
	}
	return who, err == nil
}
