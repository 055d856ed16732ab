// Package doctor finds out why a server or the model does not work, and says what to do.
package doctor

import (
	"fmt"
	"slices"
)

// A Level says how much a finding matters.
type Level string

// The levels.
const (
	Fault   Level = "fault"   // something does not work, or is unsafe
	Warning Level = "warning" // it works, with a catch
)

// A Finding is one thing that is wrong.
type Finding struct {
	Level Level `json:"level"`
	// Server is the server concerned, or "" for the config as a whole and for the model.
	Server string `json:"server,omitzero"`
	// Step is what was being checked, such as "config", "start" or "model".
	Step     string `json:"step"`
	Cause    string `json:"cause"`
	Evidence string `json:"evidence,omitzero"`
	Fix      string `json:"fix"`
}

// fault returns a finding that makes doctor fail. The cause is formatted.
func fault(step, cause string, args ...any) *Finding {
	return &Finding{Level: Fault, Step: step, Cause: fmt.Sprintf(cause, args...)}
}

// warning is [fault] for what still works.
func warning(step, cause string, args ...any) *Finding {
	return &Finding{Level: Warning, Step: step, Cause: fmt.Sprintf(cause, args...)}
}

func (f *Finding) because(evidence string) *Finding {
	f.Evidence = evidence
	return f
}

func (f *Finding) fix(format string, args ...any) *Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// How a server fared.
const (
	OK        = "ok"
	Failed    = "failed"
	Disabled  = "disabled"
	Unchecked = "unchecked" // only its host can start it
)

// A Cost is what one server takes to run.
type Cost struct {
	Server      string `json:"name"`
	Status      string `json:"status"`
	Revision    string `json:"protocol,omitzero"`
	StartMillis int64  `json:"start_ms"`
	// Memory is the resident size of the server's processes, or 0 if it has none here.
	Memory int64 `json:"memory_bytes"`
	Tools  int   `json:"tools"`
	// Tokens estimates what the tools' definitions add to every request.
	Tokens int `json:"definition_tokens"`
}

// A Report is all that doctor found in one config. It holds no secret.
type Report struct {
	File     string     `json:"file"`
	Host     string     `json:"host,omitzero"`
	Findings []*Finding `json:"findings"`
	Servers  []Cost     `json:"servers"`
	// Model names the agent's model, if it answered.
	Model string `json:"model,omitzero"`
}

// Healthy reports whether no finding is a fault.
func (r *Report) Healthy() bool {
	return !slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Level == Fault })
}
