package upstream

import (
	"context"
	"errors"
	"net/http"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/oauth"
)

// Challenge returns the header with which a remote server refuses a client that
// has no login. It is nil if the server can be listed without one.
func Challenge(ctx context.Context, cfg *config.Server, opts Options) (http.Header, error) {
	s := New(cfg, Options{Version: opts.Version, Mask: opts.Mask})
	defer s.Close()
	err := s.Refresh(ctx, "")
	if status, ok := errors.AsType[*StatusError](err); ok && oauth.Refusal(status.Code) {
		return status.Header, nil
	}
	return nil, err
}

// Lister returns whose instance must be started to learn what the server offers user.
// That is the one which belongs to no user, unless a login or the owner's use has a part in the answer.
func (s *Server) Lister(user string) string {
	common := s.Listing("")
	if owner := s.owner(user); owner != "" && (common != nil && common.Used || s.instance(owner).login.ID() != "" || s.instance("").login.ID() != "") {
		return owner
	}
	return ""
}

// LoggedIn returns the users who have a login with which the server has not been listed.
func (s *Server) LoggedIn() (users []string) {
	for _, value := range s.instances.Range {
		in := value.(*instance)
		if id := in.login.ID(); id != "" {
			if listing := s.Listing(in.user); listing == nil || listing.Login != id {
				users = append(users, in.user)
			}
		}
	}
	return users
}
