package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/approval"
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/pin"
	"github.com/patchbay/patchbay/internal/prompt"
)

type approveOptions struct {
	*app
	deny bool
}

// pending is all that waits for a person.
type pending struct {
	Calls   []approval.Parked `json:"calls"`
	Changes []pin.Change      `json:"changes"`
}

func (a *app) approveCommand() *cobra.Command {
	o := &approveOptions{app: a}
	cmd := &cobra.Command{
		Use:   "approve [ID]",
		Short: "Decide on calls and changed tools that wait for you",
		Long: "Show a call that waits for confirmation, or a tool whose definition has changed, and ask what to do. " +
			"Without an ID it goes through all of them at a terminal, and lists them elsewhere.",
		Example: `  patchbay approve
  patchbay approve k3tq7xwe
  patchbay approve tickets/close --yes`,
		Args: takes(0, 1),
		RunE: a.withGateway(o.run),
	}
	cmd.Flags().BoolVar(&o.deny, "deny", false, "refuse the call with this ID")
	return cmd
}

func (o *approveOptions) run(ctx context.Context, g *gateway.Gateway, args []string) (err error) {
	var all pending
	if all.Calls, err = g.Approvals().Waiting(ctx); err != nil {
		return err
	}
	if all.Changes, err = g.Pins().Changes(ctx); err != nil {
		return err
	}
	terminal := prompt.Open(o.stdin, o.stderr)
	if len(args) == 1 {
		all.Calls = slices.DeleteFunc(all.Calls, func(p approval.Parked) bool { return p.ID != args[0] })
		all.Changes = slices.DeleteFunc(all.Changes, func(c pin.Change) bool { return c.ID != args[0] })
	}
	switch count := len(all.Calls) + len(all.Changes); {
	case len(args) == 1 && count == 0:
		return usagef("nothing waits under the id %q. It may have expired or been decided; `patchbay approve` shows what waits.", args[0])
	case len(args) == 0 && (o.json || o.yes || o.deny || terminal == nil || count == 0):
		return o.list(all) // nothing is decided unseen and unnamed
	case terminal == nil && !o.yes && !o.deny:
		return withCode(exitDenied, errors.New("nothing was approved, because there is no terminal to ask you on. Run this in one, or add --yes."))
	}
	for _, parked := range all.Calls {
		if err := o.decideCall(ctx, g.Approvals(), terminal, parked); err != nil {
			return err
		}
	}
	for _, change := range all.Changes {
		if err := o.print(change.Diff); err != nil {
			return err
		}
		if !o.deny && (o.yes || terminal.Confirm("Approve this change to "+change.ID+"?")) {
			if err := g.ApproveChange(ctx, change); err != nil {
				return err
			}
			o.note("The change to %s is approved.", change.ID)
		}
	}
	return nil
}

func (o *approveOptions) list(all pending) error {
	if o.json {
		return o.printJSON(all)
	}
	var rows [][]string
	for _, p := range all.Calls {
		rows = append(rows, []string{p.ID, p.Time.Local().Format(time.DateTime), p.User, p.Tool + " " + string(p.Arguments)})
	}
	for _, c := range all.Changes {
		rows = append(rows, []string{c.ID, c.Time.Local().Format(time.DateTime), "", "its definition has changed"})
	}
	if rows == nil {
		o.note("Nothing waits for approval.")
	} else {
		defer o.note("`patchbay approve ID` decides on one.")
	}
	return o.printTable(rows)
}

func (o *approveOptions) decideCall(ctx context.Context, desk *approval.Desk, terminal *prompt.Terminal, parked approval.Parked) error {
	choice := approval.Once
	if o.deny {
		choice = approval.No
	} else if !o.yes {
		tool := parked.Tool
		if parked.User != "" {
			tool = fmt.Sprintf("%s, called by %s,", tool, parked.User)
		}
		answer, err := terminal.Ask(approval.Form(tool, parked.Arguments, parked.Reason, desk.Choices(parked.User, call.Tools)))
		if err != nil {
			return err
		}
		choice = approval.Picked(answer)
	}
	if err := desk.Decide(ctx, parked, choice); err != nil {
		return err
	}
	if choice == approval.No {
		o.note("Refused %s.", parked.Tool)
	} else {
		o.note("Approved %s %s. It runs when the identical call is made again, within %.0f minutes.", parked.Tool, parked.Arguments, approval.Lifetime.Minutes())
	}
	return nil
}
