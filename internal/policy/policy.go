// Package policy decides whether a call may run: by the config's rules, and
// where none applies, by the call's class and the caller's stance.
package policy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

// The actions of a rule.
const (
	Allow   = "allow"
	Deny    = "deny"
	Confirm = "confirm"
)

// A Policy is a list of rules, ready for use. It is safe for concurrent use.
type Policy struct {
	config *config.Config
	rules  []*rule
}

type rule struct {
	*config.Rule
	number int
	names  map[call.Subject]glob.Set
	// own are the patterns of tools that spell out the gateway's prefix.
	own           glob.Set
	users, groups glob.Set
	when          []condition
	limiter       *limiter
}

// New prepares the rules of a config.
func New(cfg *config.Config) *Policy {
	p := &Policy{config: cfg}
	for i := range cfg.Rules {
		r := &rule{Rule: &cfg.Rules[i], number: i + 1, limiter: new(limiter)}
		r.users, r.groups = glob.New(r.Users), glob.New(r.Groups)
		r.names = map[call.Subject]glob.Set{call.Tools: r.globs(r.Tools), call.Resources: r.globs(r.Resources), call.Prompts: r.globs(r.Prompts)}
		r.own = r.globs(slices.DeleteFunc(slices.Clone(r.Tools), func(pattern string) bool {
			return !strings.HasPrefix(strings.ToLower(pattern), "patchbay_")
		}))
		for name, patterns := range r.When {
			r.when = append(r.when, condition{name, r.globs(withHome(patterns))})
		}
		p.rules = append(p.rules, r)
	}
	return p
}

// restricts says which way a rule errs. One that restricts must catch every
// spelling of what it names; one that allows must catch only what it surely means.
func (r *rule) restricts() bool { return r.Action != Allow }

func (r *rule) globs(patterns []string) glob.Set {
	if r.restricts() {
		return glob.Folded(patterns)
	}
	return glob.New(patterns)
}

// covers reports whether the rule is about this caller and name, whatever the arguments.
func (r *rule) covers(who tool.Identity, subject call.Subject, name string) bool {
	if (r.Users != nil || r.Groups != nil) && !r.users.Match(who.User) && !slices.ContainsFunc(who.Groups, r.groups.Match) {
		return false
	}
	if subject == call.Resources {
		return matchesText(r.names[subject], name, r.restricts())
	}
	// A rule for "*" judges the call that these carry. Judging them too would ask twice, or shut out what is allowed.
	if subject == call.Tools && call.IsOwnTool(name) {
		return r.own.Match(name)
	}
	return r.names[subject].Match(name)
}

func (r *rule) matches(c *candidate) bool {
	return r.covers(c.req.Caller.Identity, c.req.Subject(), c.req.Target.Name) &&
		!slices.ContainsFunc(r.when, func(when condition) bool { return !when.holds(c, r.restricts()) })
}

func describe(cfg *config.Config, number int) string {
	return fmt.Sprintf("rule %d (%s:%d)", number, cfg.File, cfg.Rules[number-1].Line)
}

// Reason returns why a call needs confirmation if it matches the confirm rule with this number, from 1.
func Reason(cfg *config.Config, number int) string { return describe(cfg, number) + " says so" }

func (p *Policy) refusal(req *call.Request, r *rule) error {
	req.Trail.Decision, req.Trail.Rule = fmt.Sprintf("denied by rule %d", r.number), r.Rule
	which := ""
	if len(r.when) > 0 {
		which = " with these arguments"
	}
	return call.Errorf(call.Denied, "%s is denied%s by %s. Do without it, or ask whoever keeps that file to change the rule.", req.Name, which, describe(p.config, r.number))
}

// outright returns the rule that denies name whatever its arguments, or nil.
func (p *Policy) outright(who tool.Identity, subject call.Subject, name string) *rule {
	for _, r := range p.rules {
		switch {
		case r.Action == "" || !r.covers(who, subject, name):
		case r.Action != Deny:
			return nil
		case len(r.when) == 0:
			return r
		}
	}
	return nil
}

// Hides reports whether no call of name could be allowed, so that it is not listed.
func (p *Policy) Hides(who tool.Identity, subject call.Subject, name string) bool {
	return p.outright(who, subject, name) != nil
}

// Screen refuses a request that a rule denies by name alone, which is the
// gateway-wide one. It does so whether or not the name exists, and so reveals nothing.
func (p *Policy) Screen(req *call.Request, name string) error {
	if r := p.outright(req.Caller.Identity, req.Subject(), name); r != nil {
		return p.refusal(req, r)
	}
	return nil
}

// Authorize refuses a call that is denied, and marks one that needs confirmation.
func (p *Policy) Authorize(next call.Handler) call.Handler {
	return call.HandlerFunc(func(ctx context.Context, req *call.Request) (call.Result, error) {
		req.Class = max(req.Target.Class, tool.Read)
		if req.ReadOnly && req.Class != tool.Read {
			req.Trail.Decision = "denied: not a read tool"
			how := "by itself"
			if req.Via == call.ReadTool {
				how = "with " + call.AnyTool
			}
			return nil, call.Errorf(call.Denied, "%s is a %s tool, and %s runs only read tools. Call it %s.", req.Name, req.Class, req.Via, how)
		}
		c := &candidate{ctx: ctx, req: req}
		if req.Class > tool.Read && c.effect().Class != 0 {
			req.Class = min(req.Class, c.effect().Class)
		}
		r := p.deciding(c)
		if req.Target.Server.Builtin != "" {
			req.Withholds = p.withholds(c, r)
		}
		if req.Twin != nil {
			if other := p.deciding(&candidate{ctx: ctx, req: req.Twin}); other.strictness() > r.strictness() {
				r = other
			}
		}
		switch {
		case r == nil:
			req.Trail.Decision = "allowed"
			if req.Trail.Confirm = asksByDefault(req); req.Trail.Confirm {
				req.Trail.Decision = "it is a " + req.Class.String() + " call"
			}
		case r.Action == Deny:
			return nil, p.refusal(req, r)
		case r.Action == Confirm:
			req.Trail.Decision, req.Trail.Rule, req.Trail.Confirm = Reason(p.config, r.number), r.Rule, true
		default:
			req.Trail.Decision, req.Trail.Rule = fmt.Sprintf("allowed by rule %d", r.number), r.Rule
		}
		return next.Handle(ctx, req)
	})
}

// deciding returns the first rule with an action that matches, or nil.
func (p *Policy) deciding(c *candidate) *rule {
	for _, r := range p.rules {
		if r.Action != "" && r.matches(c) {
			return r
		}
	}
	return nil
}

// withholds returns nil if no rule could judge another value of an argument more strictly than decided, which may be nil, judged c.
func (p *Policy) withholds(c *candidate, decided *rule) func(string, []string) bool {
	if !slices.ContainsFunc(p.rules, func(r *rule) bool {
		return r.strictness() > decided.strictness() && r.covers(c.req.Caller.Identity, c.req.Subject(), c.req.Target.Name)
	}) {
		return nil
	}
	req, resolved := *c.req, c.effect().Resolved
	return func(argument string, spellings []string) bool {
		other, effect := req, tool.Effect{Resolved: map[string][]string{}}
		maps.Copy(effect.Resolved, resolved)
		other.Args, effect.Resolved[argument] = rawjson.AsObject(req.Args).WithText(argument, spellings[0]).Value(), spellings
		return p.deciding(&candidate{ctx: c.ctx, req: &other, preview: &effect}).strictness() > decided.strictness()
	}
}

func (r *rule) strictness() int {
	if r == nil {
		return 0
	}
	return slices.Index([]string{Allow, Confirm, Deny}, r.Action)
}

func asksByDefault(req *call.Request) bool {
	switch req.Caller.Stance {
	case call.AskWrites:
		return req.Class > tool.Read
	case call.HostAsks:
		return req.Class == tool.Destructive && req.Via != ""
	}
	return req.Class == tool.Destructive
}
