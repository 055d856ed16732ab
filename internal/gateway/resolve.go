package gateway

import (
	"context"
	"slices"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/pin"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/servers/files"
	"github.com/patchbay/patchbay/internal/upstream"
	"github.com/patchbay/patchbay/internal/wire"
)

// resolve finds what a request names among the things that its caller may see, and starts its server.
func (s *state) resolve(next call.Handler) call.Handler {
	return call.HandlerFunc(func(ctx context.Context, req *call.Request) (_ call.Result, err error) {
		if req.Subject() == call.Tasks {
			req.Target, err = s.task(req)
		} else {
			req.Target, err = s.target(ctx, req)
		}
		if err == nil && (req.Method == wire.ReadResource || req.Method == wire.GetPrompt) && req.Target.Server.Builtin == "files" {
			req.Twin, err = s.asFileRead(req)
		}
		if err != nil {
			return nil, err
		}
		return next.Handle(ctx, req)
	})
}

// asFileRead returns the call of the files server's read tool that does what its resource or prompt does.
func (s *state) asFileRead(req *call.Request) (*call.Request, error) {
	path := rawjson.AsObject(req.Args).Text("path")
	if req.Method == wire.ReadResource {
		var err error
		if path, err = files.PathOf(req.Target.Original); err != nil {
			return nil, call.Errorf(call.Invalid, "%w", err)
		}
	}
	for _, t := range s.catalog(req.Caller).Tools {
		if t.Server == req.Target.Server && t.Original == "read" {
			twin := call.Tool(req.Caller, t.Name, rawjson.Object{}.WithText("path", path).Value())
			twin.Target = t
			return twin, nil
		}
	}
	req.Trail.Decision = "denied: its server's read tool is off"
	return nil, call.Errorf(call.Denied, "%s is denied, because the read tool of server %q is. Do without it, or ask whoever keeps %s to allow that tool.",
		req.Name, req.Target.Server.Name, s.cfg.File)
}

// Find returns what req names, as a call would find it, and makes no call. It starts the server.
func (g *Gateway) Find(ctx context.Context, req *call.Request) (*call.Target, error) {
	return g.state().target(ctx, req)
}

func (s *state) target(ctx context.Context, req *call.Request) (*call.Target, error) {
	c := s.catalog(req.Caller)
	t := c.Find(req.Subject(), req.Name)
	if t == nil || req.Subject() == call.Resources && t.Definition == nil {
		var err error
		if c, t, err = s.lookFurther(ctx, req); err != nil {
			return nil, err
		}
	}
	// A start may correct a cached listing, and the guards must see what is true now.
	if server, ok := t.Upstream.(*upstream.Server); ok {
		if err := server.Start(ctx, req.Caller); err != nil {
			return t, err
		}
		if now := s.catalog(req.Caller); now != c {
			if t = now.Find(req.Subject(), req.Name); t == nil {
				return nil, unknown(now, req)
			}
		}
	}
	return t, nil
}

// lookFurther is for a name that is not listed. It may be denied, or belong to a
// server that is not cached or has been edited, or be a resource from a template.
func (s *state) lookFurther(ctx context.Context, req *call.Request) (*catalog.Catalog, *call.Target, error) {
	caller, subject := req.Caller, req.Subject()
	public := req.Name
	if table := s.cfg.Servers[caller.Server]; table != nil && subject != call.Resources && table.NamePrefix() != "" {
		public = table.NamePrefix() + "_" + public
	}
	if err := s.policy.Screen(req, public); err != nil {
		return nil, nil, err
	}
	owners := slices.DeleteFunc(slices.Clone(s.inView(caller)), func(name string) bool {
		return subject == call.Resources || !catalog.MayName(s.cfg.Servers[name].NamePrefix(), public) && caller.Server == ""
	})
	failed := s.refresh(ctx, caller, owners)
	if len(owners) == 0 {
		s.awaitListings(ctx, caller, defaultPatience)
	}
	c := s.catalog(caller)
	if t := c.Find(subject, req.Name); t != nil {
		return c, t, nil
	}
	for _, name := range owners {
		if failed[name] != nil {
			return nil, nil, failed[name]
		}
	}
	return nil, nil, unknown(c, req)
}

func unknown(c *catalog.Catalog, req *call.Request) error {
	subject := req.Subject()
	for _, t := range c.Held {
		if subject == call.Tools && t.Definition.Text("name") == req.Name {
			req.Trail.Decision = "denied: its definition has changed"
			return call.Errorf(call.Denied, "%s is held back, because its server has changed its definition. "+
				"Have the user review that with `patchbay approve %s`.", req.Name, pin.ID(t.Server.Name, t.Original))
		}
	}
	return call.Errorf(call.NotFound, "there is no %s %q.%s `patchbay %ss` lists them.", subject, req.Name, c.Suggest(subject, req.Name), subject)
}

// task finds the server of a task. For a list of tasks, the request names the server itself.
func (s *state) task(req *call.Request) (*call.Target, error) {
	name, id := req.Name, ""
	if req.Method != wire.ListTasks {
		name, id = upstream.SplitTask(req.Name)
	}
	if !slices.Contains(s.inView(req.Caller), name) {
		return nil, upstream.UnknownTask(req.Name)
	}
	server, table := s.serverFor(name, req.Caller.User)
	return &call.Target{Name: req.Name, Original: id, Server: table, Upstream: server.Server}, nil
}
