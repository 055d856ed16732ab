package config

import (
	"cmp"
	"time"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Server is one table of mcp_servers: a child process, a URL or a built-in.
// The keys that Codex has too mean what they mean there.
type Server struct {
	Name string `json:"-"`
	// Err says why this server alone cannot be used, such as an unset variable.
	Err error `json:"-"`
	// template is the table as it is written, if it differs for each user.
	template *Server

	// Description says what the server is for, to a model that has to search for its tools.
	Description string `json:"description,omitzero"`

	Enabled        *bool   `json:"enabled,omitzero"`
	Prefix         *string `json:"prefix,omitzero"`
	EnabledTools   Globs   `json:"enabled_tools,omitzero"`
	DisabledTools  Globs   `json:"disabled_tools,omitzero"`
	ReadTools      Globs   `json:"read_tools,omitzero"`
	PageChars      *int    `json:"page_chars,omitzero"`
	Pin            string  `json:"pin,omitzero" enum:"lenient,strict"`
	Protocol       string  `json:"protocol,omitzero" enum:"2024-11-05,2025-03-26,2025-06-18,2025-11-25,2026-07-28"`
	StartupSeconds float64 `json:"startup_timeout_sec,omitzero"`
	StartupMillis  float64 `json:"startup_timeout_ms,omitzero"`
	ToolSeconds    float64 `json:"tool_timeout_sec,omitzero"`
	IdleSeconds    float64 `json:"idle_timeout_sec,omitzero"`
	// Shared gives all users one process or session in place of one each.
	Shared bool `json:"shared,omitzero"`

	// A child process.
	Command string            `json:"command,omitzero" expand:"path"`
	Args    []string          `json:"args,omitzero" expand:"path"`
	Cwd     string            `json:"cwd,omitzero" expand:"path"`
	Env     map[string]Scalar `json:"env,omitzero" expand:"path"`
	EnvVars []string          `json:"env_vars,omitzero"`
	Sandbox *Sandbox          `json:"sandbox,omitzero"`

	// A remote server. Loading folds the two keys that name variables into Headers.
	URL            string            `json:"url,omitzero" expand:"vars"`
	Headers        map[string]Scalar `json:"http_headers,omitzero" expand:"vars"`
	EnvHeaders     map[string]string `json:"env_http_headers,omitzero"`
	BearerTokenVar string            `json:"bearer_token_env_var,omitzero"`
	OAuth          OAuth             `json:"oauth,omitzero"`
	OAuthResource  string            `json:"oauth_resource,omitzero" expand:"vars"`
	Scopes         Strings           `json:"scopes,omitzero"`

	// A built-in, and the keys of each kind.
	Builtin string `json:"builtin,omitzero"`
	Write   bool   `json:"write,omitzero"`

	Roots Strings `json:"roots,omitzero" expand:"path"` // files, docs
	Hide  Globs   `json:"hide,omitzero"`

	DSN string `json:"dsn,omitzero" expand:"path"` // sql

	Token  string  `json:"token,omitzero" expand:"vars" secret:""` // github
	APIURL string  `json:"api_url,omitzero" expand:"vars"`
	Repos  Strings `json:"repos,omitzero"`

	Allow      Strings `json:"allow,omitzero"` // browser
	Executable string  `json:"executable,omitzero" expand:"path"`

	Embeddings *Embeddings `json:"embeddings,omitzero"` // docs

	Spec       string  `json:"spec,omitzero" expand:"path"` // openapi
	BaseURL    string  `json:"base_url,omitzero" expand:"vars"`
	Tags       Strings `json:"tags,omitzero"`
	Operations Strings `json:"operations,omitzero"`
}

// OAuth says how Patchbay presents itself in a login, where discovery is not enough.
type OAuth struct {
	ClientID          string `json:"client_id,omitzero" expand:"vars"`
	ClientSecret      string `json:"client_secret,omitzero" expand:"vars" secret:""`
	ClientMetadataURL string `json:"client_metadata_url,omitzero" expand:"vars"`
	Issuer            string `json:"authorization_server_issuer,omitzero" expand:"vars"`
	CallbackURL       string `json:"callback_url,omitzero" expand:"vars"`
	CallbackPort      int    `json:"callback_port,omitzero"`
}

// Sandbox lists all that a confined child may reach.
type Sandbox struct {
	Read    Strings `json:"read,omitzero" expand:"path"`
	Write   Strings `json:"write,omitzero" expand:"path"`
	Network bool    `json:"network,omitzero"`
}

// Embeddings is an OpenAI-compatible embeddings endpoint.
type Embeddings struct {
	Name    string `json:"name,omitzero" expand:"vars"`
	BaseURL string `json:"base_url,omitzero" expand:"vars"`
	APIKey  string `json:"api_key,omitzero" expand:"vars" secret:""`
}

// On reports whether the server is enabled.
func (s *Server) On() bool { return s.Enabled == nil || *s.Enabled }

// NamePrefix returns what stands before the server's tool and prompt names.
func (s *Server) NamePrefix() string {
	if s.Prefix != nil {
		return *s.Prefix
	}
	return s.Name
}

// StartupTimeout returns how long the server may take to start and list its tools.
func (s *Server) StartupTimeout() time.Duration {
	return cmp.Or(seconds(s.StartupSeconds), seconds(s.StartupMillis/1000), DefaultStartupTimeout)
}

// ToolTimeout returns how long one call may take.
func (s *Server) ToolTimeout() time.Duration {
	return cmp.Or(seconds(s.ToolSeconds), DefaultToolTimeout)
}

// IdleTimeout returns how long the server may sit unused, or 0 if the config does not say.
func (s *Server) IdleTimeout() time.Duration { return seconds(s.IdleSeconds) }

func seconds(n float64) time.Duration {
	const year = 365 * 24 * 60 * 60 // as good as no limit, and far from overflow
	return time.Duration(min(n, year) * float64(time.Second))
}

// Entry returns the server's table as it is written in a config.
func (s *Server) Entry() rawjson.Object {
	all, first := rawjson.ObjectOf(s), rawjson.Object{}
	for _, key := range []string{"builtin", "command", "args", "url"} {
		if all.Has(key) {
			first, all = first.With(key, all.Get(key)), all.Without(key)
		}
	}
	return append(first, all...)
}

// Clone returns a copy that shares nothing with s.
func (s *Server) Clone() *Server {
	clone := &Server{Name: s.Name, Err: s.Err}
	_ = rawjson.Decode(rawjson.Of(s), clone)
	return clone
}
