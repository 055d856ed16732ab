package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/audit"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

type logOptions struct {
	*app
	filter        audit.Filter
	since         string
	follow, stats bool
}

func (a *app) logCommand() *cobra.Command {
	o := &logOptions{app: a, filter: audit.Filter{Carried: true}}
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show the record of calls",
		Long:  "Show the newest calls of all Patchbay processes, refused ones too. With --json each call is one line.",
		Example: `  patchbay log --follow
  patchbay log --tool 'github_*' --errors --since 2h
  patchbay log --server files
  patchbay log --stats`,
		Args: takes(0, 0),
		RunE: a.withGateway(o.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.filter.Tool, "tool", "", "only this `tool`; * stands for any text")
	flags.StringVar(&o.filter.Server, "server", "", "only this `server`, with what it printed on stderr")
	flags.StringVar(&o.filter.User, "user", "", "only this `user`")
	flags.StringVar(&o.filter.Door, "door", "", "only this `door`: "+text.List(doors(), "or"))
	flags.StringVar(&o.filter.Outcome, "outcome", "", "only this `outcome`, such as ok, error or denied")
	flags.BoolVar(&o.filter.Faults, "errors", false, "only calls that failed or were refused")
	flags.StringVar(&o.since, "since", "", "only calls since this `time`, such as 30m, 7d or 2027-01-31")
	flags.IntVarP(&o.filter.Limit, "limit", "n", 50, "show this many of the newest; 0 shows all")
	flags.BoolVarP(&o.follow, "follow", "f", false, "go on to show calls as they are made")
	flags.BoolVar(&o.stats, "stats", false, "sum up by tool: count, errors, p50 and p99")
	completeFlag(cmd, "tool", a.completeTools)
	completeFlag(cmd, "server", completeFrom(a.serverNames))
	completeFlag(cmd, "door", completeFrom(doors))
	completeFlag(cmd, "outcome", completeFrom(audit.Outcomes))
	return cmd
}

func doors() []string { return []string{"cli", "stdio", "http", "agent", "console"} }

// checkChoice refuses a flag's value that is not one of choices.
func checkChoice(flag, value string, choices []string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return usagef("there is no %s %q.%s --%[1]s takes %[4]s.", flag, value, text.Suggest(value, choices), text.List(choices, "or"))
}

// parseDuration also reads whole days, as in 7d.
func parseDuration(s string) (time.Duration, bool) {
	if count, ok := strings.CutSuffix(s, "d"); ok {
		days, err := strconv.ParseUint(count, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	d, err := time.ParseDuration(s)
	return d, err == nil
}

func parseSince(s string) (time.Time, error) {
	if d, ok := parseDuration(s); ok {
		return time.Now().Add(-d), nil
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, s, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, usagef("--since %q is no time. Write one such as 30m, 2h, 7d or 2027-01-31.", s)
}

func (o *logOptions) run(ctx context.Context, g *gateway.Gateway, _ []string) (err error) {
	if o.since != "" {
		if o.filter.Since, err = parseSince(o.since); err != nil {
			return err
		}
	}
	if o.filter.Limit < 0 {
		return usagef("--limit cannot be negative. Use 0 to show all.")
	}
	door, _, _ := strings.Cut(o.filter.Door, "/") // as in cli/patchbay_batch
	if err := cmp.Or(checkChoice("door", door, doors()), checkChoice("outcome", o.filter.Outcome, audit.Outcomes())); err != nil {
		return err
	}
	if o.stats {
		return o.printStats(ctx, g)
	}
	tail := &audit.Tail{Store: g.Store(), Filter: o.filter}
	for first := true; ; first = false {
		calls, lines, err := tail.Next(ctx)
		if err != nil {
			return err
		}
		if first && len(calls)+len(lines) == 0 {
			if err := o.explainNothing(ctx, g); err != nil {
				return err
			}
		}
		if err := o.printEntries(calls, lines); err != nil || !o.follow {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// explainNothing looks for a misspelt name in a filter that selects no call.
func (o *logOptions) explainNothing(ctx context.Context, g *gateway.Gateway) error {
	used, err := audit.NamesInUse(ctx, g.Store())
	if err != nil {
		return err
	}
	servers := slices.AppendSeq(used.Servers, maps.Keys(g.Config().Servers))
	slices.Sort(servers)
	if name := o.filter.Server; name != "" && !slices.Contains(servers, name) {
		return usagef("there is no server %q in the config or the record.%s", name, text.Suggest(name, slices.Compact(servers)))
	}
	suggest := func(name string, known []string) string {
		if name == "" || slices.Contains(known, name) {
			return ""
		}
		return text.Suggest(name, known)
	}
	if !o.follow {
		o.note("No recorded call matches.%s%s", suggest(o.filter.Tool, used.Tools), suggest(o.filter.User, used.Users))
	}
	return nil
}

func (o *logOptions) printEntries(calls []audit.Record, lines []audit.Line) error {
	var page strings.Builder
	add := func(entry any, when time.Time, line string) {
		if o.json {
			page.Write(rawjson.Of(entry))
		} else {
			page.WriteString(when.Local().Format(time.DateTime) + "  " + term.Safe(line))
		}
		page.WriteByte('\n')
	}
	for len(calls)+len(lines) > 0 {
		if len(calls) == 0 || len(lines) > 0 && lines[0].Time.Before(calls[0].Time) {
			add(lines[0], lines[0].Time, lines[0].Server+" printed: "+lines[0].Text)
			lines = lines[1:]
		} else {
			add(calls[0], calls[0].Time, describeCall(calls[0]))
			calls = calls[1:]
		}
	}
	return o.print(page.String())
}

func describeCall(r audit.Record) string {
	who := strings.Join(slices.DeleteFunc([]string{r.User, r.Door}, func(s string) bool { return s == "" }), "@")
	line := fmt.Sprintf("%-7s %-11s %8s %9s  %s %s", who, r.Outcome, microseconds(r.Duration), text.Size(r.Size), r.Tool, text.Clip(text.OneLine(r.Arguments), 120))
	if why := cmp.Or(r.Error, r.Decision); why != "" && why != "allowed" {
		line += "  (" + text.Clip(text.OneLine(why), 200) + ")"
	}
	return line
}

func microseconds(n int64) string { return fmt.Sprintf("%.1f ms", float64(n)/1000) }

func (o *logOptions) printStats(ctx context.Context, g *gateway.Gateway) error {
	all, err := audit.Summarize(ctx, g.Store(), o.filter)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		if err := o.explainNothing(ctx, g); err != nil {
			return err
		}
	}
	if o.json {
		return o.printJSON(all)
	}
	rows := [][]string{{"TOOL", "COUNT", "ERRORS", "P50", "P99"}}
	for _, s := range all {
		rows = append(rows, []string{s.Tool, strconv.Itoa(s.Count), strconv.Itoa(s.Errors), microseconds(s.P50), microseconds(s.P99)})
	}
	return o.printTable(rows)
}
