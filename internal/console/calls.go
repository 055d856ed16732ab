package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/patchbay/patchbay/internal/audit"
)

const (
	callsInPage = 50
	// The charts cover this many of the newest calls, so that they cost the same however long the record is.
	chartedCalls = 10_000
	chartSteps   = 60
)

// filter returns the calls that the visitor asks for, of those that they may see.
func (v *visit) filter() audit.Filter {
	query := v.URL.Query()
	f := audit.Filter{
		Tool: query.Get("tool"), Server: query.Get("server"), Door: query.Get("door"), Outcome: query.Get("outcome"),
		User: cmp.Or(v.onlyUser(), query.Get("user")),
	}
	if f.Outcome == "faults" {
		f.Outcome, f.Faults = "", true
	}
	return f
}

func parseID(s string) (int64, error) {
	id, err := strconv.ParseInt(s, 10, 64)
	if err != nil || id <= 0 {
		return 0, refuse(http.StatusBadRequest, "%q is not the number of a call. Pick one from the list.", s)
	}
	return id, nil
}

type callPage struct {
	// Calls are newest first.
	Calls []audit.Record `json:"calls"`
	More  bool           `json:"more"`
}

func (c *Console) listCalls(v *visit) (page callPage, err error) {
	f := v.filter()
	f.Limit, f.Brief = callsInPage+1, true
	if before := v.URL.Query().Get("before"); before != "" {
		if f.Before, err = parseID(before); err != nil {
			return page, err
		}
	}
	calls, err := audit.Calls(v.Context(), c.gateway.Store(), f)
	slices.Reverse(calls)
	return callPage{calls[:min(len(calls), callsInPage)], len(calls) > callsInPage}, err
}

func (c *Console) showCall(v *visit) (*audit.Record, error) {
	id, err := parseID(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	calls, err := audit.Calls(v.Context(), c.gateway.Store(), audit.Filter{ID: id, User: v.onlyUser()})
	if len(calls) == 0 {
		return nil, cmp.Or(err, refuse(http.StatusNotFound, "There is no call %d. It may be older than the record keeps.", id))
	}
	return &calls[0], nil
}

// listNames suggests values for the filters. A member's come from the catalog, since the record's would tell of others' calls.
func (c *Console) listNames(v *visit) (audit.Names, error) {
	if v.admin {
		return audit.NamesInUse(v.Context(), c.gateway.Store())
	}
	names := audit.Names{Servers: c.gateway.Servers(), Doors: []string{"console", "http"}}
	for _, t := range c.gateway.Known(v.caller).Tools {
		names.Tools = append(names.Tools, t.Name)
	}
	return names, nil
}

type charts struct {
	Timeline audit.Timeline `json:"timeline"`
	Tools    []*audit.Stats `json:"tools"`
	// Window is how many of the newest calls were looked at, or 0 if all were.
	Window int `json:"window"`
}

func (c *Console) chart(v *visit) (all charts, err error) {
	ctx, store, f := v.Context(), c.gateway.Store(), v.filter()
	newest, err := audit.NewestID(ctx, store)
	if err != nil {
		return all, err
	}
	if newest > chartedCalls {
		f.After, all.Window = newest-chartedCalls, chartedCalls
	}
	if all.Timeline, err = audit.Spread(ctx, store, f, chartSteps); err == nil {
		all.Tools, err = audit.Summarize(ctx, store, f)
	}
	return all, err
}
