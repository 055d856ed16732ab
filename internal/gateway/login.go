package gateway

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/upstream"
)

// Login returns user's login to the named server, made or not, or why there can be none.
func (g *Gateway) Login(name, user string) (*oauth.Login, error) {
	login, _, err := g.state().login(name, user)
	return login, err
}

func (s *state) login(name, user string) (*oauth.Login, *config.Server, error) {
	_, table := s.serverFor(name, user)
	if table == nil {
		return nil, nil, call.Errorf(call.NotFound, "there is no server %q in %s.%s", name, s.cfg.File, text.Suggest(name, slices.Sorted(maps.Keys(s.cfg.Servers))))
	}
	login := s.gateway.logins.Login(table, user)
	if why := whyNoLogin(table, user, login); why != "" {
		return nil, nil, call.Errorf(call.Invalid, "server %q %s", name, s.masker().Text(why))
	}
	return login, table, nil
}

func whyNoLogin(table *config.Server, user string, login *oauth.Login) string {
	switch {
	case table.Err != nil:
		return fmt.Sprintf("cannot be used: %s.", strings.TrimSuffix(table.Err.Error(), "."))
	case table.URL == "":
		return "has no `url`, and only a remote server has a login. For its credentials, see `patchbay secret --help`."
	case login == nil:
		return "gets its Authorization header from the config. To log in, remove that from `http_headers`, `env_http_headers` or `bearer_token_env_var`."
	case table.Shared && user != "":
		return "is `shared`, so all users have the one login. Leave out --user, or remove `shared`."
	}
	return ""
}

// Authorize takes a person through user's login to the named server. It fills in the request's challenge.
func (g *Gateway) Authorize(ctx context.Context, name, user string, req oauth.Request) (grant oauth.Grant, err error) {
	s := g.state()
	login, table, err := s.login(name, user)
	if err != nil {
		return grant, err
	}
	if req.Challenge, err = upstream.Challenge(ctx, table, s.upstreamOptions(table, "")); err != nil {
		return grant, err
	}
	return login.Authorize(ctx, req)
}

// followLogins lists a server anew after a login from another process, which tells its clients of any change.
func (g *Gateway) followLogins() {
	if !g.logins.Scan() {
		return
	}
	for _, server := range g.state().allServers() {
		for _, user := range server.LoggedIn() {
			g.spawn(func() { _ = server.Refresh(g.ctx, user) }) // a call shows why, if it fails
		}
	}
}
