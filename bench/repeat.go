package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// After its first run, a trial is repeated as often as fits in the budget, within these limits.
const (
	minRuns, maxRuns = 3, 40
	budget           = 120 * time.Millisecond
)

// An input is what grows in the larger world. A trial without one runs only at the usual size.
type input struct {
	usual int
	what  string
}

// around has shell commands that are not timed: one prepares each run, and one must succeed after it.
type around struct{ before, after string }

// A run is one repetition of a trial.
type run struct {
	*world
	size, n int
	it      string
}

// fill replaces the placeholders in a trial's text.
func (r run) fill(s string) string {
	for name, value := range map[string]func() string{
		"{dir}":  func() string { return r.dir },
		"{site}": func() string { return r.site.URL },
		"{size}": func() string { return strconv.Itoa(r.size) },
		"{n}":    func() string { return strconv.Itoa(r.n) },    // counts this trial's runs
		"{id}":   func() string { return strconv.Itoa(r.runs) }, // never repeats
		"{it}":   func() string { return r.it },                 // what the command before printed
		"{pull}": func() string { return strconv.Itoa(2 * r.size) },
		"{text}": func() string { return strings.ReplaceAll(prose(r.size), "\n", `\n`) },
		"{reads}": func() string {
			return numbered(r.size, `{"tool":"files_read","arguments":{"path":"tree/note#.md","limit":1}}`, ",")
		},
	} {
		if strings.Contains(s, name) {
			s = strings.ReplaceAll(s, name, value())
		}
	}
	return s
}

// repeat returns the median of a trial's runs, so that the first, cold one does not count.
func (w *world) repeat(in input, a around, timed func(run) (time.Duration, error)) (time.Duration, error) {
	var times []time.Duration
	for start := time.Now(); len(times) < minRuns || len(times) < maxRuns && time.Since(start) < budget; {
		w.runs++
		r := run{world: w, size: in.usual * w.scale, n: len(times) + 1}
		var err error
		if r.it, err = w.shell(r.fill(a.before)); err != nil {
			return 0, err
		}
		took, err := timed(r)
		if err == nil {
			_, err = w.shell(r.fill(a.after))
		}
		if err != nil {
			return 0, err
		}
		if times = append(times, took); len(times) == 1 {
			start = time.Now()
		}
	}
	return median(times), nil
}

func median[T time.Duration | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// timeToExit runs a command, which must succeed and print want.
func timeToExit(cmd *exec.Cmd, want string) (time.Duration, error) {
	start := time.Now()
	out, err := cmd.CombinedOutput()
	took := time.Since(start)
	if err != nil {
		return 0, fmt.Errorf("%w\n%.600s", err, out)
	}
	return took, holds(string(out), want)
}

func holds(result, want string) error {
	if !strings.Contains(result, want) {
		return fmt.Errorf("the result lacks %q:\n%.600s", want, result)
	}
	return nil
}
