package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/agent"
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/chat"
	"github.com/patchbay/patchbay/internal/conversation"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/prompt"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// agentPatience outlasts any startup_timeout_sec, so that no question goes to the model without a server's tools.
const agentPatience = time.Hour

// agentOptions are the flags that ask and chat share.
type agentOptions struct {
	model                            model.Choice
	maxSteps, maxTokens, tokenBudget uint
	trace, latest, noSave            bool
	resume                           string
}

// addModelFlags lets the command line override [model].
func addModelFlags(cmd *cobra.Command, choice *model.Choice) {
	flags := cmd.Flags()
	flags.StringVarP(&choice.Name, "model", "m", "", "the model's `name`")
	flags.StringVar(&choice.BaseURL, "base-url", "", "the `URL` of its API, such as http://localhost:11434/v1")
	flags.StringVar(&choice.API, "api", "", "the `kind` of API: openai-chat, openai-responses or anthropic")
	flags.StringVar(&choice.KeyVar, "api-key-env", "", "the `variable` that holds the key")
	completeFlag(cmd, "api", cobra.FixedCompletions([]string{model.OpenAIChat, model.OpenAIResponses, model.Anthropic}, cobra.ShellCompDirectiveNoFileComp))
}

func (o *agentOptions) addFlags(cmd *cobra.Command) {
	addModelFlags(cmd, &o.model)
	flags := cmd.Flags()
	flags.UintVar(&o.maxSteps, "max-steps", 0, "stop a question after `N` replies of the model (default 30)")
	flags.UintVar(&o.tokenBudget, "token-budget", 0, "stop a question after `N` tokens, in and out (default 2000000)")
	flags.UintVar(&o.maxTokens, "max-tokens", 0, "limit each reply to `N` tokens")
	flags.BoolVar(&o.trace, "trace", false, "show every step, with its time and tokens")
	flags.BoolVarP(&o.latest, "continue", "c", false, "go on with the last conversation")
	flags.StringVar(&o.resume, "resume", "", "go on with the conversation that has this `ID`")
	flags.BoolVar(&o.noSave, "no-save", false, "do not save the conversation")
	cmd.MarkFlagsMutuallyExclusive("continue", "resume")
}

// newAgent returns an agent whose servers keep running until ctx ends. terminal is nil if nobody can be asked.
func (a *app) newAgent(ctx context.Context, g *gateway.Gateway, o *agentOptions, terminal *prompt.Terminal) (*agent.Agent, *chat.Printer, error) {
	limits := g.Config().Model
	client, err := modelClient(g.Config(), o.model)
	if err != nil {
		return nil, nil, err
	}
	limits.MaxSteps = cmp.Or(int(o.maxSteps), limits.MaxSteps)
	limits.MaxTokens = cmp.Or(int(o.maxTokens), limits.MaxTokens)
	limits.TokenBudget = cmp.Or(int(o.tokenBudget), limits.TokenBudget)

	caller := &call.Caller{Door: "agent", Stance: call.AskWrites, Session: call.NewSession(ctx), Patience: agentPatience}
	if a.yes {
		caller.Stance = call.Confirmed
	}
	printer := chat.NewPrinter(a.stdout, a.stderr)
	printer.Trace = o.trace
	worker := &agent.Agent{Model: client, Gateway: g, Caller: caller, Limits: limits, Show: printer.Show}
	if a.json {
		worker.Show = chat.JSON(a.stdout)
	}
	if terminal != nil {
		worker.Elicit = func(params rawjson.Object) (rawjson.Object, error) {
			printer.Pause()
			return terminal.Ask(params)
		}
	}

	saved := archive(g)
	if !o.noSave {
		worker.Archive = &saved
	}
	if o.latest || o.resume != "" {
		c, err := loadConversation(ctx, saved, o.resume)
		if err != nil {
			return nil, nil, err
		}
		worker.Resume(c)
	}
	return worker, printer, nil
}

// archive returns the user's conversations, which are kept as long as the call record.
func archive(g *gateway.Gateway) conversation.Archive {
	return conversation.Archive{Store: g.Store(), Keep: time.Duration(g.Config().Record.KeepDays) * 24 * time.Hour}
}

// loadConversation returns the conversation with the given ID, or with "" the last.
func loadConversation(ctx context.Context, saved conversation.Archive, id string) (*conversation.Conversation, error) {
	c, err := saved.Load(ctx, id)
	switch {
	case !errors.Is(err, conversation.ErrNotFound):
		return c, err
	case id == "":
		return nil, usagef("there is no conversation to continue. Leave out --continue to start one.")
	}
	return nil, usagef("there is no conversation %q. `patchbay chat --list` lists them.", id)
}

// awaitServers lists the servers that are not cached, and says so if that is slow.
func (a *app) awaitServers(ctx context.Context, worker *agent.Agent) {
	defer a.showStatus("Starting the servers").clear()
	worker.Gateway.Catalog(ctx, worker.Caller)
}
