package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/doctor"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

type doctorOptions struct {
	*app
	file     string
	patience time.Duration
}

func (a *app) doctorCommand() *cobra.Command {
	o := &doctorOptions{app: a}
	cmd := &cobra.Command{
		Use:   "doctor [HOST|FILE]",
		Short: "Find out why a server or the model does not work",
		Long: "Check Patchbay's config and model, or a host's config, whether or not Patchbay is in it. " +
			"Each server is started as that host would start it. The report has the first step that fails, the fix, and what each server costs.",
		Example: `  patchbay doctor
  patchbay doctor claude-desktop
  patchbay doctor .vscode/mcp.json --json`,
		SuggestFor: []string{"status", "servers", "check"},
		Args:       takes(0, 1),
		RunE:       func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args) },
	}
	fileFlag(cmd, &o.file)
	cmd.Flags().DurationVar(&o.patience, "timeout", time.Minute, "the longest wait for a server or the model, if the config allows more")
	return cmd
}

func (o *doctorOptions) run(ctx context.Context, args []string) (err error) {
	if o.patience <= 0 {
		return usagef("--timeout must be above zero, such as 30s.")
	}
	opts := doctor.Options{Patience: o.patience}
	if opts.Host, opts.File, err = hostOrFile(args, o.file); err != nil {
		return err
	}
	if opts.Options, err = o.locate(); err != nil {
		return err
	}
	status := o.showStatus("Checking")
	opts.Progress = func(waiting []string) { status.set("Waiting for " + text.List(waiting, "and") + "…") }
	report := doctor.Check(ctx, opts)
	if status.clear(); ctx.Err() != nil {
		return ctx.Err()
	}
	if o.json {
		err = o.printJSON(report)
	} else {
		err = o.show(report)
	}
	if err == nil && !report.Healthy() {
		return errReported
	}
	return err
}

func (o *doctorOptions) show(report *doctor.Report) error {
	var out strings.Builder
	fmt.Fprintf(&out, "Checked %s\n\n", report.File)
	faults := 0
	for _, f := range report.Findings {
		if f.Level == doctor.Fault {
			faults++
		}
		fmt.Fprintf(&out, "%s: %s: %s\n", f.Level, strings.TrimSpace(f.Server+" ["+f.Step+"]"), f.Cause)
		for line := range strings.Lines(f.Evidence) {
			fmt.Fprintf(&out, "  | %s\n", term.Safe(strings.TrimSuffix(line, "\n")))
		}
		fmt.Fprintf(&out, "  Fix: %s\n\n", f.Fix)
	}
	if err := o.print(out.String()); err != nil {
		return err
	}
	if err := o.printTable(costRows(report.Servers)); err != nil {
		return err
	}
	summary := fmt.Sprintf("Found %s and %s.", text.Count(faults, "fault"), text.Count(len(report.Findings)-faults, "warning"))
	if len(report.Findings) == 0 {
		summary = "All is well."
	}
	if report.Model != "" {
		summary = "The model " + report.Model + " answers.\n" + summary
	}
	if len(report.Servers) > 0 {
		summary = "\n" + summary
	}
	return o.print(summary)
}

func costRows(costs []doctor.Cost) (rows [][]string) {
	if len(costs) > 0 {
		rows = append(rows, []string{"SERVER", "STATUS", "START", "MEMORY", "TOOLS", "TOKENS"})
	}
	for _, c := range costs {
		row := []string{c.Server, c.Status, "-", "-", "-", "-"}
		if c.Status == doctor.OK {
			row[2], row[4], row[5] = fmt.Sprintf("%d ms", c.StartMillis), strconv.Itoa(c.Tools), "~"+strconv.Itoa(c.Tokens)
		}
		if c.Memory > 0 {
			row[3] = text.Size(c.Memory)
		}
		rows = append(rows, row)
	}
	return rows
}
