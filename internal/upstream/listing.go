package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// maxListed bounds one list, so that a server that pages without end is given up.
const maxListed = 100_000

// ErrUnvetted is wrapped by an error of [Options.Vet] after which not even a first listing may be used.
var ErrUnvetted = errors.New("its tools must be checked against their pins")

// A Listing is all that a server offers, as it wrote it. It is not changed once it is published.
type Listing struct {
	Revision string `json:"revision"`
	// Transport is "stdio", "http", "sse" or "builtin".
	Transport    string         `json:"transport"`
	Info         rawjson.Object `json:"info"`
	Capabilities rawjson.Object `json:"capabilities"`
	Instructions string         `json:"instructions"`

	Tools     []rawjson.Object `json:"tools"`
	Prompts   []rawjson.Object `json:"prompts"`
	Resources []rawjson.Object `json:"resources"`
	Templates []rawjson.Object `json:"templates"`

	// Approved has, for each tool that has changed, the definition that was last approved.
	Approved map[string]rawjson.Object `json:"approved"`
	// Login is the ID of any login with which the listing was read. It is then for that user alone.
	Login string `json:"login,omitzero"`
	// Used marks a listing that has changed since its server was called. It too is for one user alone.
	Used bool `json:"used,omitzero"`
	// Stale marks a cached listing from before the server's files were changed.
	Stale bool `json:"-"`
}

// Lists is a set of a server's lists.
type Lists uint32

// The lists. Templates go with resources.
const (
	ToolList Lists = 1 << iota
	PromptList
	ResourceList
	AllLists = ToolList | PromptList | ResourceList
)

// A ListKind has the names by which MCP knows one of the [Lists].
type ListKind struct {
	List Lists
	// Capability is its key in a server's capabilities, and Filter that in subscriptions/listen.
	Capability, Filter string
	// Changed is the notification that it has changed.
	Changed string
}

// ListKinds describes each of the [Lists].
func ListKinds() [3]ListKind {
	return [...]ListKind{
		{ToolList, "tools", "toolsListChanged", wire.ToolsChanged},
		{PromptList, "prompts", "promptsListChanged", wire.PromptsChanged},
		{ResourceList, "resources", "resourcesListChanged", wire.ResourcesChanged},
	}
}

func listsOf(notification string) Lists {
	for _, kind := range ListKinds() {
		if kind.Changed == notification {
			return kind.List
		}
	}
	return 0
}

// differences returns the lists in which l differs from old, which may be nil.
func (l *Listing) differences(old *Listing) (lists Lists) {
	if old == nil {
		old = new(Listing)
	}
	differ := func(a, b any) bool { return !bytes.Equal(rawjson.Of(a), rawjson.Of(b)) }
	if differ(l.Tools, old.Tools) || differ(l.Approved, old.Approved) {
		lists |= ToolList
	}
	if differ(l.Prompts, old.Prompts) {
		lists |= PromptList
	}
	if differ(l.Resources, old.Resources) || differ(l.Templates, old.Templates) {
		lists |= ResourceList
	}
	return lists
}

// fill reads each list that l's capabilities promise, to its end. Only a failure
// to list tools is an error: many servers promise resources and have no templates.
func (l *Listing) fill(ctx context.Context, request Requester) error {
	var group errgroup.Group
	read := func(capability, method, key string, into *[]rawjson.Object) {
		promised := l.Capabilities.Has(capability)
		if !promised && (method != wire.ListTools || len(l.Capabilities) > 0) {
			return
		}
		group.Go(func() (err error) {
			*into, err = ReadPages(ctx, request, method, key)
			if code := wire.Code(err); code == wire.CodeMethodNotFound || code != 0 && (method != wire.ListTools || !promised) {
				return nil
			}
			return err
		})
	}
	read("tools", wire.ListTools, "tools", &l.Tools)
	read("prompts", wire.ListPrompts, "prompts", &l.Prompts)
	read("resources", wire.ListResources, "resources", &l.Resources)
	read("resources", wire.ListTemplates, "resourceTemplates", &l.Templates)
	return group.Wait()
}

// A Requester makes one request of a server.
type Requester func(ctx context.Context, method string, params rawjson.Object) (rawjson.Object, error)

// ReadPages follows the cursors of a list, and returns what its pages hold under key.
func ReadPages(ctx context.Context, request Requester, method, key string) ([]rawjson.Object, error) {
	var items []rawjson.Object
	listed, cursors := map[string]bool{}, map[string]bool{}
	for params := (rawjson.Object{}); len(items)+len(cursors) <= maxListed; {
		page, err := request(ctx, method, params)
		if err != nil {
			return nil, err
		}
		for _, raw := range rawjson.AsArray(page.Get(key)) {
			if item := rawjson.AsObject(raw); item != nil && !listed[string(raw)] {
				items, listed[string(raw)] = append(items, item), true
			}
		}
		cursor := page.Text("nextCursor")
		if cursor == "" || cursors[cursor] {
			return items, nil
		}
		params, cursors[cursor] = params.WithText("cursor", cursor), true
	}
	return nil, fmt.Errorf("its %s has more than %d entries or pages", method, maxListed)
}

// Listing returns what the server offers user, or nil if that is not yet known. It starts nothing.
func (s *Server) Listing(user string) *Listing {
	owner := s.owner(user)
	if owner != "" {
		if own := s.instance(owner).listing.Load(); own != nil {
			return own
		}
	}
	s.loadCached.Do(func() { s.common.Store(s.readCache()) })
	common := s.common.Load()
	if owner != "" && common != nil && (common.Login != "" || common.Used) {
		return nil
	}
	return common
}

// relist reads and publishes the server's listing. announced is passed on even
// if no difference is found, since it may have been undone already.
func (in *instance) relist(ctx context.Context, conn connection, announced Lists) error {
	ctx, cancel := context.WithTimeoutCause(ctx, in.server.cfg.StartupTimeout(), ErrStartTimeout)
	defer cancel()
	in.listingMu.Lock()
	defer in.listingMu.Unlock()
	before := in.login.ID()
	listing, err := conn.list(ctx)
	if err != nil {
		return err
	}
	listing.Login = cmp.Or(before, in.login.ID())
	if err = in.publish(ctx, listing, announced); err == nil && in.user != "" {
		in.listing.CompareAndSwap(nil, listing) // it is the common one for now, but must not follow that
	}
	return err
}

// Revet has the listings in which a tool had changed vetted again, in case it has been approved since.
func (s *Server) Revet(ctx context.Context) {
	s.instance("")
	for _, value := range s.instances.Range {
		in := value.(*instance)
		in.listingMu.Lock()
		if l := s.Listing(in.user); l != nil && len(l.Approved) > 0 {
			again := *l
			again.Tools = slices.Clone(l.Tools)
			_ = in.publish(ctx, &again, 0) // it fails only with no earlier listing
		}
		in.listingMu.Unlock()
	}
}

func (in *instance) publish(ctx context.Context, listing *Listing, announced Lists) error {
	s := in.server
	old := s.Listing(in.user)
	if s.opts.Vet != nil {
		if err := s.opts.Vet(ctx, listing); err != nil && old != nil {
			// Nothing may take effect unchecked, so the tools stay as they were known.
			listing.Tools, listing.Approved = old.Tools, old.Approved
		} else if errors.Is(err, ErrUnvetted) {
			return err
		}
	}
	lists := announced | listing.differences(old)
	// What a server comes to list once it has been called may be its user's data.
	listing.Used = listing.Used || in.called.Load() && old != nil && (lists != 0 || old.Used)
	same := old != nil && old.Stale == listing.Stale && lists == 0 && bytes.Equal(rawjson.Of(listing), rawjson.Of(old))
	if same {
		return nil
	}
	if in.user != "" {
		in.listing.Store(listing)
	} else {
		s.common.Store(listing)
		if err := s.writeCache(listing); err != nil {
			slog.Warn(fmt.Sprintf("the tools of server %q were not cached, so it must be started to list them: %v", s.cfg.Name, err))
		}
	}
	if s.opts.Changed != nil {
		s.opts.Changed(in.user, lists)
	}
	return nil
}
