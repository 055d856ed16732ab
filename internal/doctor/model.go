package doctor

import (
	"context"
	"errors"
	"os"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// checkModel sends the agent's model, if there is one, a small request that offers a tool.
func (x *exam) checkModel(ctx context.Context, cfg config.Model) {
	endpoint, err := model.Resolve(cfg, model.Choice{}, os.Getenv)
	if errors.Is(err, model.ErrNone) {
		if cfg.BaseURL+cfg.API != "" {
			x.findings = append(x.findings, fault("model", "[model] has no name.").fix(`Add one, as in name = "qwen3".`))
		}
		return
	}
	if err != nil {
		x.findings = append(x.findings, explained("model", err))
		return
	}
	ctx, cancel := context.WithTimeout(ctx, x.Patience)
	defer cancel()
	client := model.New(endpoint)
	client.Retries = 0
	_, err = client.Respond(ctx, model.Request{
		Messages:  []model.Message{{Role: model.FromUser, Text: "Say OK."}},
		Tools:     []model.Tool{{Name: "ping", Description: "Does nothing.", Schema: rawjson.Value(`{"type":"object","properties":{}}`)}},
		MaxTokens: 32,
	}, nil)
	if failure, ok := errors.AsType[*model.Error](err); ok {
		happened, advice := failure.Explain()
		x.findings = append(x.findings, fault("model", "%s.", happened).fix("%s.", advice))
	} else if err != nil {
		x.findings = append(x.findings, fault("model", "%s did not answer within %s.", endpoint, x.Patience).
			fix("A local model may still be loading. Try again, with a longer --timeout."))
	} else {
		x.model = endpoint.String()
	}
}
