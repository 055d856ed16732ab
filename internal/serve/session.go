package serve

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/upstream"
	"github.com/patchbay/patchbay/internal/wire"
)

// This file has what is particular to the revisions that open with initialize.

// answerWithin is how long a client has for a question.
const answerWithin = 15 * time.Minute

var (
	errUnanswered = errors.New("the client did not answer in time")
	errLeaving    = errors.New("the connection to the client is ending")
)

func (p *peer) initialize(params rawjson.Object) error {
	revision := params.Text("protocolVersion")
	if revision == "" {
		return wire.Errorf(wire.CodeInvalidParams, "initialize needs a protocolVersion, such as %q.", wire.LastWithSessions)
	}
	if !wire.HasSessions(revision) {
		revision = wire.LastWithSessions
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.greeting = greeting{revision: revision, info: params.Get("clientInfo"), capabilities: params.Object("capabilities"), logLevel: "info"}
	return nil
}

func (r *request) dispatchInSession() (call.Result, error) {
	p := r.peer
	switch r.Method {
	case wire.Initialize:
		result := r.introduce(call.Result{}.WithText("protocolVersion", r.revision))
		p.watchOnce.Do(func() { p.watchLists(p.ctx, upstream.AllLists, p.send) })
		return result.With("serverInfo", wire.Implementation(p.server.Gateway.Version())), nil
	case wire.Ping:
		return nil, nil
	case wire.SetLogLevel:
		return nil, p.setLogLevel(r.Params.Text("level"))
	case wire.Subscribe:
		return nil, r.subscribeSession(r.Params.Text("uri"))
	case wire.Unsubscribe:
		p.replaceSubscription(r.Params.Text("uri"), nil)
		return nil, nil
	case wire.ListTasks:
		return r.listTasks()
	}
	return nil, r.unknownMethod()
}

// sessionResult removes what these revisions do not allow in a result.
func sessionResult(result call.Result) call.Result {
	if structured := result.Get("structuredContent"); structured != nil && structured.Kind() != '{' {
		if result = result.Without("structuredContent"); len(rawjson.AsArray(result.Get("content"))) == 0 {
			result = result.With("content", rawjson.Array(call.TextBlock(string(structured))))
		}
	}
	return result.Without("ttlMs", "cacheScope")
}

func checkLogLevel(level string) error {
	if wire.Severity(level) == 0 {
		return wire.Errorf(wire.CodeInvalidParams, "%q is not a log level. Use one from debug to emergency, such as info.", level)
	}
	return nil
}

func (p *peer) setLogLevel(level string) error {
	err := checkLogLevel(level)
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.greeting.logLevel = level
	}
	return err
}

func (r *request) subscribeSession(uri string) error {
	p := r.peer
	p.mu.Lock()
	full := len(p.subscriptions) >= maxSubscriptions
	p.mu.Unlock()
	if full {
		return tooManySubscriptions()
	}
	lease, end := context.WithCancel(p.ctx)
	if err := r.subscribe(lease, uri, p.send); err != nil {
		end()
		return err
	}
	p.replaceSubscription(uri, end)
	return nil
}

func (p *peer) replaceSubscription(uri string, end context.CancelFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if old := p.subscriptions[uri]; old != nil {
		old()
	}
	if delete(p.subscriptions, uri); end != nil {
		p.subscriptions[uri] = end
	}
}

// notify passes on what a server says outside any call.
func (p *peer) notify(m *wire.Message) {
	if g := p.greeted(); g.revision != "" && (m.Method != wire.Log || wire.Logged(m, g.logLevel)) {
		_ = p.send(wire.Notification(m.Method, p.server.Gateway.Masker().Object(m.Params))) // a client that has gone misses nothing
	}
}

func (p *peer) askOutsideCall(ctx context.Context, method string, params rawjson.Object) (rawjson.Object, error) {
	if !call.Supports(p.greeted().capabilities, method, params) {
		return nil, call.Unsupported(method)
	}
	return p.ask(ctx, p.send, method, p.server.Gateway.Masker().Object(params))
}

// ask puts a question to the client as a request.
func (p *peer) ask(ctx context.Context, send sender, method string, params rawjson.Object) (rawjson.Object, error) {
	if params.Text("mode") == "url" && !params.Has("elicitationId") {
		params = params.WithText("elicitationId", rand.Text())
	}
	answer := make(chan *wire.Message, 1)
	p.mu.Lock()
	p.lastQuestion++
	id := p.lastQuestion
	p.questions[id] = answer
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.questions, id)
	}()
	if err := send(&wire.Message{ID: wire.ID(id), Method: method, Params: params}); err != nil {
		return nil, call.Unsupported(method)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, answerWithin, errUnanswered)
	defer cancel()
	select {
	case m := <-answer:
		return m.Outcome()
	case <-p.listening.Done():
		return nil, errLeaving
	case <-p.ctx.Done():
		return nil, errLeaving
	case <-ctx.Done():
		_ = send(wire.Notification(wire.Cancelled, rawjson.Object{}.With("requestId", wire.ID(id)))) // only a courtesy
		return nil, context.Cause(ctx)
	}
}

func (p *peer) answered(m *wire.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if id := wire.Number(m.ID); p.questions[id] != nil {
		p.questions[id] <- m
		delete(p.questions, id)
	}
}

// listTasks joins the tasks of every running server that lists them.
func (r *request) listTasks() (call.Result, error) {
	g, caller := r.peer.server.Gateway, r.peer.caller
	var tasks []rawjson.Value
	for _, source := range g.Known(caller).Sources {
		if status, _ := g.Status(caller, source.Config.Name); !status.Running || source.Listing == nil || !source.Listing.Capabilities.Object("tasks").Has("list") {
			continue
		}
		listed, err := upstream.ReadPages(r.ctx, func(ctx context.Context, method string, params rawjson.Object) (rawjson.Object, error) {
			return g.Handle(ctx, &call.Request{Method: method, Name: source.Config.Name, Caller: caller, Extra: params})
		}, wire.ListTasks, "tasks")
		if err != nil {
			return nil, err
		}
		for _, task := range listed {
			tasks = append(tasks, task.Value())
		}
	}
	return call.Result{}.With("tasks", rawjson.Array(tasks...)), nil
}
