package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/model"
)

func TestResolve(t *testing.T) {
	const local, proxy = "http://localhost:11434/v1", "https://proxy.test/v1"
	for _, c := range []struct {
		name   string
		cfg    config.Model
		choice model.Choice
		env    string
		want   string
	}{
		{name: "nothing", env: "OPENAI_API_KEY=o", want: "no model is set"},
		{name: "OpenAI", choice: model.Choice{Name: "gpt-5.5"}, env: "OPENAI_API_KEY=o", want: "openai-responses gpt-5.5 at https://api.openai.com/v1 key=o."},
		{name: "Anthropic", env: "ANTHROPIC_MODEL=opus ANTHROPIC_API_KEY=a OPENAI_API_KEY=o", want: "anthropic opus at https://api.anthropic.com/v1 key=a."},
		{name: "Gemini", choice: model.Choice{Name: "gemini-3"}, env: "GEMINI_API_KEY=g", want: "openai-chat gemini-3 at https://generativelanguage.googleapis.com/v1beta/openai key=g."},
		{name: "no key", choice: model.Choice{Name: "claude-x"}, env: "OPENAI_API_KEY=o", want: "Set ANTHROPIC_API_KEY"},
		{name: "a vendor's key stays home", cfg: config.Model{Name: "gpt-oss", BaseURL: local}, env: "OPENAI_API_KEY=o", want: local + " key=."},
		{name: "paired in the config", cfg: config.Model{Name: "m", BaseURL: proxy, APIKey: "c"}, env: "OPENAI_API_KEY=o", want: "openai-chat m at " + proxy + " key=c."},
		{name: "paired in variables", choice: model.Choice{Name: "claude-x"}, env: "OPENAI_API_KEY=o OPENAI_BASE_URL=" + proxy, want: "openai-chat claude-x at " + proxy + " key=o."},
		{name: "paired in flags", choice: model.Choice{Name: "m", BaseURL: proxy, KeyVar: "K"}, env: "K=k", want: "key=k."},
		{name: "a flag moves the address", cfg: config.Model{Name: "m", BaseURL: proxy, APIKey: "c"}, choice: model.Choice{BaseURL: local}, want: local + " key=."},
		{name: "a variable moves the address", cfg: config.Model{Name: "m", APIKey: "c"}, env: "OPENAI_BASE_URL=" + proxy, want: proxy + " key=."},
		{name: "a proxy's key stays with it", cfg: config.Model{Name: "m", BaseURL: "https://api.openai.com/v1"}, env: "OPENAI_API_KEY=o OPENAI_BASE_URL=" + proxy, want: "needs a key"},
		{name: "a flag moves the vendor", cfg: config.Model{Name: "gpt-5.5", APIKey: "c"}, choice: model.Choice{Name: "claude-x"}, env: "ANTHROPIC_API_KEY=a", want: "api.anthropic.com/v1 key=a."},
		{name: "plain HTTP is another place", cfg: config.Model{Name: "m", BaseURL: "http://api.openai.com/v1"}, env: "OPENAI_API_KEY=o", want: "key=."},
		{name: "a pasted path", cfg: config.Model{Name: "m", BaseURL: "http://u:p@h/v1/chat/completions/?key=s"}, want: "m at http://h/v1 key"},
		{name: "no scheme", cfg: config.Model{Name: "m", BaseURL: "localhost:11434"}, want: "Write it in full"},
		{name: "unset variable", cfg: config.Model{Name: "m", Err: &config.UnsetError{Name: "K"}}, want: "K is not set"},
		{name: "unknown API", choice: model.Choice{Name: "m", API: "ollama"}, want: "not a model API"},
	} {
		t.Run(c.name, func(t *testing.T) {
			env := map[string]string{}
			for pair := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(pair, "=")
				env[name] = value
			}
			e, err := model.Resolve(c.cfg, c.choice, func(name string) string { return env[name] })
			got := fmt.Sprintf("%s %s key=%s.", e.API, e, e.Key)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
