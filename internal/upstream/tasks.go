package upstream

import (
	"net/url"
	"strings"
	"sync"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// A task's public id is its server's name and its own id, so that two servers' ids cannot collide.

// SplitTask returns the parts of a public task id.
func SplitTask(public string) (server, id string) {
	escaped, id, _ := strings.Cut(public, ":")
	server, _ = url.QueryUnescape(escaped)
	return server, id
}

// UnknownTask is the error for a task that does not exist, or is not the caller's.
func UnknownTask(public string) error {
	return call.Errorf(call.NotFound, "there is no task %q. It may have expired; make the call again.", public)
}

func (s *Server) exportTask(task rawjson.Object) rawjson.Object {
	return task.WithText("taskId", url.QueryEscape(s.cfg.Name)+":"+task.Text("taskId"))
}

// maxTasks is how many of one user's latest tasks stay in reach on a server that users share.
const maxTasks = 10_000

// taskOwners knows whose each task is, where users share an instance.
type taskOwners struct {
	mu     sync.Mutex
	users  map[string]string   // by task id
	latest map[string][]string // task ids by user, oldest first
}

func (o *taskOwners) of(id string) (user string, known bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	user, known = o.users[id]
	return user, known
}

// claim gives user a new task. Its id may have been another's, since a server that counts them starts again at a restart.
func (o *taskOwners) claim(id, user string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.users == nil {
		o.users, o.latest = map[string]string{}, map[string][]string{}
	}
	if ids := o.latest[user]; len(ids) == maxTasks {
		if o.users[ids[0]] == user {
			delete(o.users, ids[0])
		}
		o.latest[user] = ids[1:]
	}
	o.users[id], o.latest[user] = user, append(o.latest[user], id)
}

func (o *taskOwners) forget(id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.users, id)
}

func (s *Server) owns(user, id string) bool {
	owner, known := s.taskOwners.of(id)
	return known && owner == user || !known && user == s.owner(user)
}

func (s *Server) ownsTask(req *call.Request) bool {
	return s.owns(req.Caller.User, req.Target.Original)
}

// exportTasks gives the tasks in a result their public ids.
func (s *Server) exportTasks(req *call.Request, result call.Result) call.Result {
	user := req.Caller.User
	exportNew := func(task rawjson.Object) rawjson.Object {
		if id := task.Text("taskId"); user == s.owner(user) {
			s.taskOwners.forget(id)
		} else {
			s.taskOwners.claim(id, user)
		}
		return s.exportTask(task)
	}
	switch {
	case req.Method == wire.ListTasks:
		var own []rawjson.Value
		for _, raw := range rawjson.AsArray(result.Get("tasks")) {
			if task := rawjson.AsObject(raw); s.owns(user, task.Text("taskId")) {
				own = append(own, s.exportTask(task).Value())
			}
		}
		return result.With("tasks", rawjson.Array(own...))
	case req.Extra.Has("task") && result.Object("task").Has("taskId"):
		result = result.With("task", exportNew(result.Object("task")).Value())
	case result.Has("taskId") && wire.IsTaskMethod(req.Method):
		result = s.exportTask(result)
	case result.Has("taskId") && result.Text("resultType") == "task":
		result = exportNew(result)
	}
	if meta := result.Object("_meta"); meta.Has(wire.MetaTask) {
		result = result.With("_meta", meta.With(wire.MetaTask, s.exportTask(meta.Object(wire.MetaTask)).Value()).Value())
	}
	return result
}
