package console

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/patchbay/patchbay/internal/audit"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/doctor"
	"github.com/patchbay/patchbay/internal/lint"
)

const (
	shownLines     = 100
	doctorPatience = time.Minute
)

type serverInfo struct {
	Name string `json:"name"`
	// State is running, idle, failed or disabled. It, the start time and the memory are those of the console's own copy.
	State       string `json:"state"`
	Error       string `json:"error"`
	StartMicros int64  `json:"start_us"`
	Memory      int64  `json:"memory_bytes"`

	Transport string `json:"transport"`
	Revision  string `json:"revision"`
	Tools     int    `json:"tools"`
	Tokens    int    `json:"definition_tokens"`

	// LastCall and Stderr are those of all processes.
	LastCall *audit.Record  `json:"last_call"`
	Stderr   []audit.Line   `json:"stderr"`
	Lint     []lint.Finding `json:"lint"`
}

// An exam is one run of doctor.
type exam struct {
	*doctor.Report
	Time time.Time `json:"time"`
}

type serverList struct {
	Servers []*serverInfo `json:"servers"`
	Exam    *exam         `json:"exam"`
}

// listServers starts nothing.
func (c *Console) listServers(v *visit) (list serverList, err error) {
	servers, known := c.gateway.Config().Servers, c.gateway.Known(v.caller)
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		info := &serverInfo{Name: name}
		c.addState(info, v, servers[name])
		addListing(info, v, known)
		if err := c.addRecord(info, v); err != nil {
			return list, err
		}
		list.Servers = append(list.Servers, info)
	}
	if v.admin {
		list.Exam = c.lastExam.Load()
	}
	return list, nil
}

func (c *Console) addState(info *serverInfo, v *visit, server *config.Server) {
	status, enabled := c.gateway.Status(v.caller, info.Name)
	if status.Err == nil {
		status.Err = server.Err
	}
	switch {
	case !enabled:
		info.State = "disabled"
	case status.Running:
		info.State = "running"
	case status.Err != nil:
		info.State, info.Error = "failed", c.gateway.Masker().Text(status.Err.Error())
		return
	default:
		info.State = "idle"
	}
	if info.StartMicros = status.StartTime.Microseconds(); status.PID != 0 {
		info.Memory = doctor.Memory(status.PID)
	}
}

func addListing(info *serverInfo, v *visit, known *catalog.Catalog) {
	i := slices.IndexFunc(known.Sources, func(s catalog.Source) bool { return !s.Own && s.Config.Name == info.Name })
	if i < 0 || known.Sources[i].Listing == nil {
		return
	}
	source := known.Sources[i]
	info.Transport, info.Revision = source.Listing.Transport, source.Listing.Revision
	for _, t := range known.Served {
		if t.Server == source.Config {
			info.Tools, info.Tokens = info.Tools+1, info.Tokens+doctor.Tokens(t.Definition)
		}
	}
	if v.admin { // the findings name tools that a rule may hide from a member
		info.Lint = lint.Check(info.Name, lint.AsServed(source))
	}
}

func (c *Console) addRecord(info *serverInfo, v *visit) error {
	f := audit.Filter{Server: info.Name, User: v.onlyUser(), Limit: 1, Brief: true}
	calls, err := audit.Calls(v.Context(), c.gateway.Store(), f)
	if err != nil {
		return err
	}
	if len(calls) > 0 {
		info.LastCall = &calls[0]
	}
	f.Limit = shownLines
	info.Stderr, err = audit.Lines(v.Context(), c.gateway.Store(), f)
	return err
}

// startServer starts a server if it does not run, and lists it anew.
func (c *Console) startServer(v *visit) (done, error) {
	server, err := decodeBody[struct {
		Name string `json:"name"`
	}](v.Request)
	if err != nil {
		return done{}, err
	}
	if err := c.gateway.Refresh(v.Context(), v.caller, server.Name)[server.Name]; err != nil {
		return done{}, refuse(http.StatusBadGateway, "%v", err)
	}
	return done{}, nil
}

// examine runs doctor, which starts a copy of every server, and keeps the report for the list.
func (c *Console) examine(v *visit) (done, error) {
	if !c.examining.TryLock() {
		return done{}, refuse(http.StatusConflict, "Doctor is already at work. Its findings will show here.")
	}
	defer c.examining.Unlock()
	report := doctor.Check(v.Context(), doctor.Options{Options: c.opts.Options, Patience: doctorPatience, Progress: func([]string) {}})
	if v.Context().Err() == nil {
		c.lastExam.Store(&exam{report, time.Now()})
	}
	return done{}, v.Context().Err()
}
