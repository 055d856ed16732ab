package tool

import (
	"errors"
	"log/slog"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sessions holds the state of each client that has made a call.
type sessions struct {
	byUser, byConnection sync.Map
	watchers             sync.WaitGroup
}

func (s *sessions) ofUser(user string) *Session {
	session, _ := s.byUser.LoadOrStore(user, new(Session))
	return session.(*Session)
}

func (s *sessions) ofConnection(connection *mcp.ServerSession) *Session {
	value, known := s.byConnection.LoadOrStore(connection, new(Session))
	session := value.(*Session)
	if !known {
		s.watchers.Go(func() {
			_ = connection.Wait() // however it ended, its state goes
			s.byConnection.Delete(connection)
			if err := session.Close(); err != nil {
				slog.Error("session state did not close", "cause", err)
			}
		})
	}
	return session
}

func (s *sessions) close() (err error) {
	s.watchers.Wait()
	for _, session := range s.byUser.Range {
		err = errors.Join(err, session.(*Session).Close())
	}
	return err
}
