package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/setup"
)

// planOptions are what the commands that edit configs share.
type planOptions struct {
	*app
	dryRun, noCheck bool
}

func (o *planOptions) dryRunFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show the changes as a diff; write nothing and start no server")
}

// carryOut has fill make a plan, commits it, and shows the result.
func (o *planOptions) carryOut(ctx context.Context, fill func(*setup.Plan) error) error {
	opts, err := o.locate()
	if err != nil {
		return err
	}
	status := o.showStatus("Waiting for servers to answer")
	plan, err := setup.Begin(setup.Options{Options: opts, DryRun: o.dryRun, NoCheck: o.noCheck})
	if err == nil {
		err = fill(plan)
	}
	status.clear()
	var result *setup.Result
	if err == nil {
		result, err = plan.Commit()
	}
	switch {
	case err == nil:
		return o.showResult(result)
	case ctx.Err() != nil, call.KindOf(err) != 0:
		return err
	}
	return withCode(exitUsage, err)
}

func (o *planOptions) showResult(result *setup.Result) error {
	if o.json {
		return o.printJSON(result)
	}
	var rows [][]string
	for _, s := range result.Servers {
		row := []string{s.Name, string(s.Status), s.Detail}
		if s.From != "" {
			row = []string{s.From, s.Name, string(s.Status), s.Detail}
		}
		rows = append(rows, row)
	}
	var lines []string
	for _, change := range result.Changes {
		switch {
		case result.DryRun:
			lines = append(lines, strings.TrimSuffix(change.Diff, "\n"))
		case change.Deleted:
			lines = append(lines, "Deleted "+change.File+", which install had made.")
		case change.Backup != "":
			backup := strings.TrimPrefix(change.Backup, filepath.Dir(change.File)+string(filepath.Separator))
			lines = append(lines, "Changed "+change.File+" (backup: "+backup+").")
		default:
			lines = append(lines, "Created "+change.File+".")
		}
	}
	if len(result.Changes) == 0 {
		lines = append(lines, "Nothing to change.")
	}
	if lines = append(lines, result.Notes...); result.DryRun {
		lines = append(lines, "This was a dry run: nothing was written.")
	}
	if err := o.printTable(rows); err != nil {
		return err
	}
	return o.print(strings.Join(lines, "\n"))
}

// fileFlag adds --file, and the completion of hosts' names.
func fileFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "file", "", "the host's config `file`, in place of the user's own")
	completeFlag(cmd, "file", completeFiles)
	cmd.ValidArgsFunction = cobra.FixedCompletions(hosts.Names(), cobra.ShellCompDirectiveDefault)
}

// oneHost is the Args of a command that takes a host.
func oneHost(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usagef("name one host: %s.", strings.Join(hosts.Names(), ", "))
	}
	return nil
}

// hostConfig returns the named host, and the absolute path of file or else of the user's config.
func hostConfig(name, file string) (*hosts.Host, string, error) {
	host, err := hosts.Find(name)
	switch {
	case err != nil:
	case file != "":
		file, err = filepath.Abs(file)
	default:
		if file = host.Config.Find(); file == "" {
			return nil, "", usagef("there is no home folder in which to find the config of %s. Name it with --file.", host.Title)
		}
	}
	return host, file, withCode(exitUsage, err)
}

// hostOrFile reads an optional HOST or FILE, whose config must exist. What is not given comes back zero.
func hostOrFile(args []string, file string) (host *hosts.Host, path string, err error) {
	switch {
	case len(args) == 0 && file == "":
		return nil, "", nil
	case len(args) == 0:
		path, err = filepath.Abs(file)
	default:
		host, path, err = hostConfig(args[0], file)
		if _, missing := os.Stat(args[0]); host == nil && file == "" && (missing == nil || strings.ContainsAny(args[0], `./\`)) {
			path, err = filepath.Abs(args[0])
		}
	}
	if err != nil {
		return nil, "", err
	}
	if info, err := os.Stat(path); os.IsNotExist(err) {
		return nil, "", usagef("%s does not exist. Give the path of the config, as a FILE or after --file.", path)
	} else if err == nil && info.IsDir() {
		return nil, "", usagef("%s is a folder. Give the path of the config in it.", path)
	}
	return host, path, nil
}
