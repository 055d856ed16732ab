package auth

import (
	"net/http"

	"github.com/patchbay/patchbay/tool"
)

// A Gate admits requests from this machine.
type Gate struct {
	// Owner is the token that a request must bear, or "" to need none.
	Owner string
}

// Admit says who makes a request. If it does not let the request in, it answers it.
func (g *Gate) Admit(w http.ResponseWriter, r *http.Request) (who tool.Identity, admitted bool) {
	if err := CheckLocal(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return who, false
	}
	if g.Owner != "" && !Equal(Bearer(r), g.Owner) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="patchbay"`)
		http.Error(w, "The bearer token is missing or wrong. Send the header Authorization: Bearer TOKEN, with the token that `patchbay token` prints.", http.StatusUnauthorized)
		return who, false
	}
	return who, true
}
