package cli

import (
	"errors"
	"os"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/model"
)

// modelClient returns a client of the model that the config, the command line or the environment names.
func modelClient(cfg *config.Config, choice model.Choice) (*model.Client, error) {
	endpoint, err := model.Resolve(cfg.Model, choice, os.Getenv)
	if errors.Is(err, model.ErrNone) {
		return nil, usagef("%w\n\nThe config is %s.", err, cfg.File)
	} else if err != nil {
		return nil, usagef("%w.", err)
	}
	return model.New(endpoint), nil
}
