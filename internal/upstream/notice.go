package upstream

import (
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/wire"
)

// sessions returns the clients that may hear what the server says outside any
// call. That is nobody where users share it, since it could be about any of them.
func (in *instance) sessions() []*call.Session {
	in.mu.Lock()
	defer in.mu.Unlock()
	var all []*call.Session
	if !in.server.cfg.Shared {
		for session := range in.holders {
			all = append(all, session)
		}
	}
	return all
}

// notice takes a notification that belongs to no call.
func (in *instance) notice(r *run, m *wire.Message) {
	if lists := listsOf(m.Method); lists != 0 {
		r.announced.Or(uint32(lists))
		r.poke()
		return
	}
	switch m.Method {
	case wire.ResourceUpdated:
		in.updated(m)
		return
	case wire.Log:
		in.output.note(m.Params.Text("level") + ": " + logText(m))
	case wire.TaskStatus:
		m = wire.Notification(m.Method, in.server.exportTask(m.Params))
	}
	for _, session := range in.sessions() {
		if session.Notify != nil {
			session.Notify(m)
		}
	}
}
