package main

import (
	"fmt"
	"strconv"
)

// A sample is one run, with mcpload's names.
type sample struct {
	StartMillis float64 `json:"start_ms"`
	ToolBytes   float64 `json:"tools_bytes"`
	P50         float64 `json:"p50_us"`
	PerSecond   float64 `json:"calls_per_s"`
	CPU         float64 `json:"cpu_us_per_call"`
	StartRSS    float64 `json:"tree_start_rss_mb"`
}

type runner func() (sample, error)

// A metric is one figure of a sample.
type metric struct {
	name, unit   string
	of           func(sample) float64
	moreIsBetter bool
}

var (
	latency     = metric{name: "p50", unit: "µs", of: func(s sample) float64 { return s.P50 }}
	throughput  = metric{name: "throughput", unit: "calls/s", of: func(s sample) float64 { return s.PerSecond }, moreIsBetter: true}
	cpu         = metric{name: "CPU per call", unit: "µs", of: func(s sample) float64 { return s.CPU }}
	startUp     = metric{name: "time to the tool list", unit: "ms", of: func(s sample) float64 { return s.StartMillis }}
	memory      = metric{name: "memory", unit: "MiB", of: func(s sample) float64 { return s.StartRSS }}
	definitions = metric{name: "definitions", unit: "bytes", of: func(s sample) float64 { return s.ToolBytes }}
)

// A goal is how many times better than the rival Patchbay should be. Below 1 it may be worse by so much; 0 is no goal.
type goal struct {
	metric
	times float64
}

// A contest sets Patchbay beside a peer, or beside the limit.
type contest struct {
	name, rival  string
	ours, theirs runner
	goals        []goal
}

func (c contest) run(rounds int) error {
	var samples [2][]sample
	for range rounds {
		for side, run := range []runner{c.ours, c.theirs} {
			s, err := run()
			if err != nil {
				return err
			}
			samples[side] = append(samples[side], s)
		}
	}
	for _, g := range c.goals {
		ours, theirs := g.median(samples[0]), g.median(samples[1])
		times := theirs / ours
		if g.moreIsBetter {
			times = 1 / times
		}
		verdict := ""
		if g.times > 0 {
			verdict = ratio(g.times) + map[bool]string{true: ": met", false: ": **short**"}[times >= g.times]
		}
		fmt.Printf("| %s: %s | %s %s | %s %s | %s | %s |\n", c.name, g.name, figure(ours), g.unit, c.rival, figure(theirs), ratio(times), verdict)
	}
	return nil
}

func (m metric) median(samples []sample) float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = m.of(s)
	}
	return median(values)
}

// figure keeps three digits.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func ratio(times float64) string {
	if times < 1 {
		return figure(1/times) + "x worse"
	}
	return figure(times) + "x better"
}
