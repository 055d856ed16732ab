// Package upstream runs the servers behind the gateway: child processes, remote
// URLs and built-ins. Each starts at its first use, and speaks to the rest of
// Patchbay in revision 2026-07-28, whichever one it knows itself.
//
// A [Server] has one instance for each user. An instance starts, restarts and
// stops a connection, which is a built-in or a client on some transport.
package upstream

import (
	"context"
	"errors"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/wire"
	"github.com/patchbay/patchbay/tool"
)

// Options are what a server needs from its surroundings. All may be left out.
type Options struct {
	// Version is Patchbay's own.
	Version string
	// Builtin makes the server, if the config names a built-in.
	Builtin func(context.Context) (*tool.Server, error)
	// CacheDir is where the listing is kept between runs.
	CacheDir string
	// Command makes a child's command, in place of [Command].
	Command func(*config.Server) (*exec.Cmd, error)
	// Private are the files that a child in a sandbox never sees.
	Private []string
	// Logins holds each user's login to a remote server.
	Logins *oauth.Keeper
	// Places caps the children of all servers that share it.
	Places *Places
	// Member, if not "", is the one user whom the server is for. Theirs is then its only instance.
	Member string

	// Mask hides secrets in what the server prints and in why it failed.
	Mask func(string) string
	// Log takes each line that the server prints beside its messages.
	Log func(user, line string)
	// Vet sees each new listing before it is used or cached, and may change it.
	Vet func(context.Context, *Listing) error
	// Changed is told which lists now differ for a user, or for all if user is "".
	Changed func(user string, lists Lists)
}

// A Server is one table of mcp_servers. It is safe for concurrent use.
type Server struct {
	cfg  *config.Server
	opts Options

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	// common is the listing of the instance that belongs to no user, or the cached one.
	common     atomic.Pointer[Listing]
	loadCached sync.Once
	inProcess  atomic.Pointer[builtin]
	instances  sync.Map // user → *instance
	taskOwners taskOwners
}

// New returns a server that has not started. The caller must close it.
func New(cfg *config.Server, opts Options) *Server {
	if opts.Command == nil {
		opts.Command = Command
	}
	if opts.Mask == nil {
		opts.Mask = func(s string) string { return s }
	}
	s := &Server{cfg: cfg, opts: opts}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s
}

// Close stops the server, and returns when its processes are gone.
func (s *Server) Close() {
	s.stop()
	for _, in := range s.instances.Range {
		in.(*instance).seal()
	}
	s.running.Wait()
}

// OnClose runs f in its own goroutine when the server is closed, unless stop is called first.
func (s *Server) OnClose(f func()) (stop func() bool) { return context.AfterFunc(s.ctx, f) }

// owner returns whose instance serves user. A built-in keeps users apart by itself.
func (s *Server) owner(user string) string {
	if s.opts.Member != "" {
		return s.opts.Member
	}
	if s.cfg.Shared || s.opts.Builtin != nil {
		return ""
	}
	return user
}

func (s *Server) instance(user string) *instance {
	owner := s.owner(user)
	in, ok := s.instances.Load(owner)
	if !ok {
		in, _ = s.instances.LoadOrStore(owner, newInstance(s, owner))
	}
	return in.(*instance)
}

// Start returns when the server runs for caller, with its listing up to date.
func (s *Server) Start(ctx context.Context, caller *call.Caller) error {
	return s.instance(caller.User).use(ctx, caller.Session, func(*run) error { return nil })
}

// Refresh lists the server anew for user, starting it if need be. A server whose
// program has been edited is started again.
func (s *Server) Refresh(ctx context.Context, user string) error {
	return s.instance(user).refresh(ctx)
}

// Handle sends a resolved request to the server.
func (s *Server) Handle(ctx context.Context, req *call.Request) (result call.Result, err error) {
	start := time.Now()
	defer func() { req.Trail.InServer = time.Since(start) }()
	in := s.instance(req.Caller.User)
	if wire.IsTaskMethod(req.Method) && !s.ownsTask(req) {
		return nil, UnknownTask(req.Name)
	}
	send := func(r *run) (err error) {
		in.called.Store(true)
		if req.Method == wire.Subscribe {
			result, err = call.Result{}, in.subscribe(ctx, r, req)
		} else if result, err = r.conn.Handle(ctx, req); err == nil {
			r.answered.Store(true)
		}
		return err
	}
	if err = in.use(ctx, req.Caller.Session, send); errors.Is(err, errNotSent) {
		err = in.use(ctx, req.Caller.Session, send)
	}
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	return s.exportTasks(req, result), nil
}

// Preview implements [call.Previewer] for a built-in that has started.
func (s *Server) Preview(ctx context.Context, req *call.Request) tool.Effect {
	if b := s.inProcess.Load(); b != nil {
		return b.server.Preview(ctx, req.Target.Original, req.Args)
	}
	return tool.Effect{}
}

// SelfPaged reports whether the named tool is a built-in's that pages its own results.
func (s *Server) SelfPaged(name string) bool {
	if b := s.inProcess.Load(); b != nil {
		spec, _ := b.server.Spec(name)
		return spec.SelfPaged
	}
	return false
}

// Status is how a server is doing for one user.
type Status struct {
	// Running is true from when the server has been listed until it stops.
	Running bool
	// Err is why the last start failed, a [*StartError], or nil.
	Err error
	// StartTime is how long the last start took, listing included.
	StartTime time.Duration
	// PID is the child's process id, or 0.
	PID int
	// Stderr and Stray are the last lines that a child printed on stderr, and on
	// stdout beside its messages.
	Stderr, Stray []string
}

// Status reports on user's instance without starting it.
func (s *Server) Status(user string) Status { return s.instance(user).status() }
