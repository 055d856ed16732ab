// Package system is the built-in server that describes this machine.
package system

import (
	"context"
	"fmt"
	"runtime"

	"github.com/patchbay/patchbay/tool"
)

type info struct {
	System         string `json:"system"`
	Node           string `json:"node"`
	Release        string `json:"release"`
	Version        string `json:"version"`
	Machine        string `json:"machine"`
	Processor      string `json:"processor"`
	Platform       string `json:"platform"`
	RuntimeVersion string `json:"runtime_version"`
	CPUCount       int    `json:"cpu_count"`
	MemoryBytes    uint64 `json:"memory_bytes"`
}

// New returns the server.
func New() *tool.Server {
	s := tool.NewServer("system", "Facts about the machine that the user is on: operating system, processor and memory.")
	tool.Add(s, tool.Spec{
		Name: "get_info",
		Description: "Get this machine's operating system and version, host name, architecture, processor, CPU count and total memory. " +
			"Use it for any question about the user's computer. It does not report current load or disk space.",
		ReadOnly: true,
	}, getInfo)
	return s
}

func getInfo(context.Context, struct{}) (info, error) {
	facts := info{RuntimeVersion: runtime.Version(), CPUCount: runtime.NumCPU()}
	if err := facts.fill(); err != nil {
		return info{}, fmt.Errorf("the operating system did not describe itself: %w", err)
	}
	return facts, nil
}
