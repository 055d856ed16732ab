package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/weburl"
)

// The APIs, as the config spells them.
const (
	OpenAIChat      = "openai-chat"
	OpenAIResponses = "openai-responses"
	Anthropic       = "anthropic"
)

// An Endpoint is one model at one address.
type Endpoint struct {
	API, Name, BaseURL string
	Key                string
	// KeyFrom is where the user put the key, or should put it, for messages.
	KeyFrom string
	Headers map[string]string
}

// A Choice is what the command line says about the model. It overrides the config.
type Choice struct {
	API, Name, BaseURL string
	KeyVar             string // the variable that holds the key
}

// ErrNone says that the user has named no model, and how to name one.
var ErrNone = errors.New(`no model is set. Name one on the command line:

  Ollama      --model qwen3 --base-url http://localhost:11434/v1
  llama.cpp   --model local --base-url http://localhost:8080/v1   (run llama-server --jinja)
  OpenAI      --model gpt-5.5             with OPENAI_API_KEY set
  Anthropic   --model claude-sonnet-5-5   with ANTHROPIC_API_KEY set

or once, in the config:

  [model]
  api = "openai-chat"   # or "openai-responses", "anthropic"
  name = "qwen3"
  base_url = "http://localhost:11434/v1"
  # api_key = "${MY_KEY}"`)

// A vendor is a hosted service with variables of its own: STEM_API_KEY,
// STEM_BASE_URL and STEM_MODEL.
type vendor struct {
	stem, family string // family starts the names of its models
	api, baseURL string
}

const openAIURL = "https://api.openai.com/v1"

func vendors() []vendor {
	return []vendor{
		{"OPENAI", "gpt", OpenAIResponses, openAIURL},
		{"ANTHROPIC", "claude", Anthropic, "https://api.anthropic.com"},
		{"GEMINI", "gemini", OpenAIChat, "https://generativelanguage.googleapis.com/v1beta/openai"},
		{"DEEPSEEK", "deepseek", OpenAIChat, "https://api.deepseek.com"},
	}
}

// Resolve takes each setting from the command line, else the config, else the
// vendor's variables. A key goes only to the address that was given beside it.
func Resolve(cfg config.Model, choice Choice, getenv func(string) string) (Endpoint, error) {
	if cfg.Err != nil {
		if choice.BaseURL == "" {
			return Endpoint{}, fmt.Errorf("[model] cannot be used: %w", cfg.Err)
		}
		cfg = config.Model{}
	}
	e := Endpoint{API: cmp.Or(choice.API, cfg.API), Name: cmp.Or(choice.Name, cfg.Name)}
	v := vendorFor(e, getenv)
	if e.Name = cmp.Or(e.Name, getenv(v.stem+"_MODEL")); e.Name == "" {
		return e, ErrNone
	}
	e.BaseURL = cmp.Or(choice.BaseURL, cfg.BaseURL, getenv(v.stem+"_BASE_URL"), v.baseURL)
	if e.API == "" {
		e.API = OpenAIChat
		if v.api == Anthropic && choice.BaseURL == "" && cfg.BaseURL == "" {
			e.API = Anthropic
		}
		if host, ok := e.vendor(); ok {
			e.API = host.api
		}
	}
	if err := e.Check(); err != nil {
		return e, err
	}

	e.KeyFrom = "api_key under [model], or a variable named by --api-key-env"
	configured := vendorFor(Endpoint{API: cmp.Or(cfg.API, choice.API), Name: cmp.Or(cfg.Name, e.Name)}, getenv)
	switch {
	case choice.KeyVar != "":
		if e.Key, e.KeyFrom = getenv(choice.KeyVar), choice.KeyVar; e.Key == "" {
			return e, &config.UnsetError{Name: choice.KeyVar}
		}
	case cfg.APIKey != "" && sameOrigin(e.BaseURL, cmp.Or(cfg.BaseURL, configured.baseURL)):
		e.Key, e.KeyFrom = cfg.APIKey, "api_key under [model]"
	default:
		for _, v := range slices.Insert(vendors(), 0, v) {
			if sameOrigin(e.BaseURL, cmp.Or(getenv(v.stem+"_BASE_URL"), v.baseURL)) {
				e.Key, e.KeyFrom = getenv(v.stem+"_API_KEY"), v.stem+"_API_KEY"
				break
			}
		}
	}
	e.Key = strings.TrimSpace(e.Key)
	if _, hosted := e.vendor(); hosted && e.Key == "" {
		return e, fmt.Errorf("%s at %s needs a key. Set %s. For a model served elsewhere, give --base-url", e.Name, e.address(), e.KeyFrom)
	}
	return e, nil
}

// vendorFor says whose variables and address apply where the user gave none.
func vendorFor(e Endpoint, getenv func(string) string) vendor {
	all := vendors()
	if e.API == Anthropic {
		return all[1]
	}
	for _, v := range all {
		named := strings.HasPrefix(e.Name, v.family) || e.Name == "" && getenv(v.stem+"_MODEL") != ""
		// An OpenAI-compatible proxy serves every family, unless the family's own vendor is set up.
		proxied := getenv("OPENAI_BASE_URL") != "" && getenv(v.stem+"_API_KEY")+getenv(v.stem+"_BASE_URL") == ""
		if named && !proxied && (e.API == "" || v.api != Anthropic) {
			return v
		}
	}
	return all[0]
}

// Check says what is wrong with the endpoint's API or address.
func (e Endpoint) Check() error {
	if !slices.Contains([]string{OpenAIChat, OpenAIResponses, Anthropic}, e.API) {
		return fmt.Errorf("%q is not a model API. Use %s, %s or %s", e.API, OpenAIChat, OpenAIResponses, Anthropic)
	}
	if weburl.Parse(e.BaseURL) == nil {
		return errors.New("the model's base URL is not an http or https address. Write it in full, as in http://localhost:11434/v1")
	}
	return nil
}

func sameOrigin(a, b string) bool { return weburl.SameOrigin(weburl.Parse(a), weburl.Parse(b)) }

// vendor returns the vendor whose own service e is.
func (e Endpoint) vendor() (vendor, bool) {
	for _, v := range vendors() {
		if sameOrigin(e.BaseURL, v.baseURL) {
			return v, true
		}
	}
	return vendor{}, false
}

// root splits the base URL into what precedes an API's paths, and its query.
// Users often paste the address of the API itself.
func (e Endpoint) root() (base, query string) {
	base, query, _ = strings.Cut(e.BaseURL, "?")
	base = strings.TrimRight(base, "/")
	for _, path := range []string{"/chat/completions", "/responses", "/messages"} {
		base = strings.TrimSuffix(base, path)
	}
	if e.API == Anthropic {
		base = strings.TrimSuffix(base, "/v1") + "/v1"
	}
	return base + "/", query
}

// address returns the base URL without the parts that may hold a credential.
func (e Endpoint) address() string {
	base, _ := e.root()
	u, err := url.Parse(strings.TrimSuffix(base, "/"))
	if err != nil {
		return "its base URL"
	}
	u.User = nil
	return u.String()
}

// String names the model and its address.
func (e Endpoint) String() string { return e.Name + " at " + e.address() }

// Dialect returns the rules that tools must meet. An address that is no vendor's
// may be llama.cpp, or a proxy to the vendor that the model's name points to.
func (e Endpoint) Dialect() dialect.Dialect {
	d := dialect.OpenAI
	if e.API == Anthropic {
		d = dialect.Anthropic
	}
	if _, hosted := e.vendor(); !hosted {
		d |= dialect.LlamaCpp
	}
	switch name := strings.ToLower(e.Name); {
	case strings.Contains(name, "claude"):
		d |= dialect.Anthropic
	case strings.Contains(name, "gemini"):
		d |= dialect.Gemini
	}
	return d
}
