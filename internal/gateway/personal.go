package gateway

import (
	"maps"
	"slices"

	"github.com/patchbay/patchbay/internal/config"
)

// A table with a user's own credentials makes a separate server for each team
// member, at their first use. Nothing is common to two of them, not even a listing.

type seat struct{ server, user string }

type personalServer struct {
	*server
	table *config.Server
}

// serverFor returns the named server as user has it, and its table, or nil if it is not enabled.
func (s *state) serverFor(name, user string) (*server, *config.Server) {
	table := s.cfg.Servers[name]
	if user == "" || s.servers[name] == nil || !table.Personal() {
		return s.servers[name], table
	}
	s.personalMu.Lock()
	defer s.personalMu.Unlock()
	own, ok := s.personal[seat{name, user}]
	if !ok {
		own = s.seat(seat{name, user}, nil)
		if s.retired {
			own.Close() // nothing else will
		}
	}
	return own.server, own.table
}

func (s *state) seat(at seat, old *server) personalServer {
	table := s.gateway.opts.Source.For(s.cfg.Servers[at.server], at.user, s.secrets())
	s.personal[at] = personalServer{s.reuse(old, table, at.user), table}
	return s.personal[at]
}

// inheritSeats keeps the personal servers running whose table and credentials have not changed.
func (s *state) inheritSeats(old *state) {
	old.personalMu.Lock()
	defer old.personalMu.Unlock()
	for at, own := range old.personal {
		if s.servers[at.server] != nil && s.cfg.Servers[at.server].Personal() {
			s.seat(at, own.server)
		}
	}
}

// allServers returns the owner's servers, and the personal ones that have been used.
func (s *state) allServers() []*server {
	all := slices.Collect(maps.Values(s.servers))
	s.personalMu.Lock()
	defer s.personalMu.Unlock()
	for _, own := range s.personal {
		all = append(all, own.server)
	}
	return all
}
