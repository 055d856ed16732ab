package console

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/patchbay/patchbay/internal/auth"
	"github.com/patchbay/patchbay/tool"
)

// A Team is those who may sign in with the token that their MCP client uses.
type Team struct {
	Gate *auth.Gate
	// Admins is the group that sees and decides for everyone.
	Admins string
}

// checkRoute refuses a request that has come by a way that is not the console's.
func (c *Console) checkRoute(r *http.Request) error {
	if c.opts.Team == nil {
		return auth.CheckLocal(r)
	}
	// The gate knows the origin of serve, and not that of the console, which checks its own.
	r = r.Clone(r.Context())
	r.Header.Del("Origin")
	return c.opts.Team.Gate.CheckRoute(r)
}

func (t *Team) identify(ctx context.Context, token string) (who tool.Identity, admin bool, err error) {
	who, err = t.Gate.Verifier.Identify(ctx, token)
	switch {
	case errors.Is(err, auth.ErrRefused):
		return who, false, refuse(http.StatusUnauthorized, "Not let in: %v. An admin makes one with `patchbay token create`.", err)
	case err != nil:
		return who, false, refuse(http.StatusServiceUnavailable, "Your token cannot be checked at present. Try again shortly.")
	}
	return who, who.User == "" || slices.Contains(who.Groups, t.Admins), nil
}

func (c *Console) signIn(w http.ResponseWriter, r *http.Request) {
	token, err := c.offeredToken(r)
	if err != nil {
		c.fail(w, err)
		return
	}
	send(w, http.StatusOK, struct {
		Proof string `json:"proof"`
	}{c.beginSession(w, r, token).proof})
}

// offeredToken returns the request's bearer token, if it is good.
func (c *Console) offeredToken(r *http.Request) (string, error) {
	if c.opts.Team == nil {
		return "", refuse(http.StatusUnauthorized, "This console takes no tokens. Use its link, or start it with --team.")
	}
	token := auth.Bearer(r)
	_, _, err := c.opts.Team.identify(r.Context(), token)
	return token, err
}
