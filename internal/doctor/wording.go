package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

func configFault(err error) *Finding {
	flaw, ok := errors.AsType[*config.Error](err)
	if !ok {
		return explained("config", err)
	}
	if flaw.Corrected != "" {
		return fault("config", "%s", sentence(flaw.Cause)).because(flaw.Place()).fix("Write the line as: %s", flaw.Corrected)
	}
	return explained("config", errors.New(flaw.Cause)).because(flaw.Place())
}

// explained makes a fault of an error that says what happened, and then what to do.
func explained(step string, err error) *Finding {
	cause, advice, _ := strings.Cut(err.Error(), ". ")
	return fault(step, "%s", sentence(cause)).fix("%s", sentence(cmp.Or(advice, "Correct that in the config")))
}

func sentence(s string) string {
	if strings.HasSuffix(s, ".") || strings.HasSuffix(s, "?") {
		return s
	}
	return s + "."
}

// setting writes a key and its value as the config's format has them.
func (x *exam) setting(key string, value any) string {
	encoded := strings.ReplaceAll(string(rawjson.Of(value)), `","`, `", "`)
	if x.Host == nil || x.Host.TOML() {
		return key + " = " + encoded
	}
	return strconv.Quote(key) + ": " + encoded
}

// envSetting says how to give a child a variable.
func (x *exam) envSetting(name, value string) string {
	key := "env"
	if x.Host != nil {
		key = x.Host.EnvKey()
	}
	return x.setting(name, value) + " to its " + key
}

// some lists the first few names.
func some(names []string) string {
	if len(names) > 6 {
		names = append(slices.Clone(names[:5]), fmt.Sprintf("%d more", len(names)-5))
	}
	return text.List(names, "and")
}
