package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
)

type callOptions struct {
	*app
	args, save string
}

func (a *app) callCommand() *cobra.Command {
	o := &callOptions{app: a}
	cmd := &cobra.Command{
		Use:   "call TOOL [key=value…]",
		Short: "Call a tool and print its result",
		Long:  "Call a tool and print its text, whole. Each value takes its type from the tool's schema; repeat a key to make a list.",
		Example: `  patchbay call system_get_info
  patchbay call files_read path=README.md limit=20
  patchbay call files_read --args '{"path": "README.md"}' --json`,
		Args:              takes(1, anyNumber),
		ValidArgsFunction: a.completeCall,
		RunE:              a.withGateway(o.run),
	}
	cmd.Flags().StringVar(&o.args, "args", "", "the arguments as a `JSON` object, @FILE, or - for stdin")
	cmd.Flags().StringVar(&o.save, "save", "", "write the result's images, audio and files into this `folder`")
	completeFlag(cmd, "save", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	return cmd
}

func (o *callOptions) run(ctx context.Context, g *gateway.Gateway, words []string) error {
	pairs, err := parsePairs(words[1:])
	if err != nil {
		return err
	}
	args, err := o.readArgs(ctx, o.args)
	if err != nil {
		return err
	}
	req := call.Tool(nil, words[0], withPairs(args, pairs, untyped()))
	req.Retype = func(s *schema.Schema) rawjson.Value { return withPairs(args, pairs, s) }
	result, err := o.request(ctx, g, req)
	if err != nil {
		return err
	}
	switch {
	case o.json:
		err = o.printJSON(result)
	case result.Bool("isError"):
		o.note("%s", call.Text(result))
	default:
		err = o.print(call.Text(result))
	}
	if _, blocks := call.Split(result); err == nil && (!o.json || o.save != "") {
		err = o.showBlocks(blocks, o.save, words[0])
	}
	if err == nil && result.Bool("isError") {
		return errReported
	}
	return err
}

// untyped is the schema by which every value is text.
func untyped() *schema.Schema {
	return schema.Compile(rawjson.Value(`{"type":"object","additionalProperties":{"type":"string"}}`))
}
