// Package config reads Patchbay's configuration: its own TOML, a Codex
// config.toml, or a host's mcpServers JSON.
package config

import (
	"time"
)

// Defaults for what a config leaves out.
const (
	defaultPageChars      = 24000
	defaultMaxTools       = 60
	DefaultStartupTimeout = 30 * time.Second
	DefaultToolTimeout    = 5 * time.Minute
)

// Config is a whole configuration, with its variables expanded.
//
// A field tagged expand:"vars" has ${VAR} expanded in it; expand:"path" also a
// leading ~. A field tagged secret is masked wherever its value appears.
type Config struct {
	// File is where the config was read from, or would be if it does not exist.
	File string `json:"-"`
	// Foreign says that File is another host's, which Patchbay must not add rules to.
	Foreign bool `json:"-"`
	// Warnings are faults that do not stop the config from being used.
	Warnings []string `json:"-"`

	Instructions string             `json:"instructions"`
	PageChars    int                `json:"page_chars"`
	MaxTools     int                `json:"max_tools"`
	Model        Model              `json:"model"`
	Servers      map[string]*Server `json:"mcp_servers"`
	Rules        []Rule             `json:"rules"`
	Record       Record             `json:"record"`
	// Pin is the default for every server's Pin.
	Pin string `json:"pin" enum:"lenient,strict"`
	// AlwaysShow names the tools that stay listed above MaxTools.
	AlwaysShow Globs `json:"always_show"`
	// Embeddings, if not nil, makes tool search rank by meaning as well as by words.
	Embeddings *Embeddings `json:"embeddings"`

	// Store, if not "", is the URL of the PostgreSQL database that takes the place of the SQLite file.
	Store string `json:"store"`
	// MaxProcesses caps the child servers that run at once. 0 is no limit.
	MaxProcesses int  `json:"max_processes"`
	Team         Team `json:"team"`
}

// Model says which model the agent uses.
type Model struct {
	API     string `json:"api" enum:"openai-chat,openai-responses,anthropic"`
	Name    string `json:"name" expand:"vars"`
	BaseURL string `json:"base_url" expand:"vars"`
	APIKey  string `json:"api_key" expand:"vars" secret:""`

	// MaxSteps and TokenBudget bound the work on one question, and MaxTokens one reply.
	MaxSteps    int `json:"max_steps"`
	TokenBudget int `json:"token_budget"`
	MaxTokens   int `json:"max_tokens"`
	// ContextTokens is the size of the context, for a server that cuts a longer prompt silently.
	ContextTokens int `json:"context_tokens"`

	// Err says why the model cannot be used, such as an unset variable.
	Err error `json:"-"`
}

// A Rule allows, denies or asks about the calls that it matches.
type Rule struct {
	Tools     Globs `json:"tools"`
	Resources Globs `json:"resources"`
	Prompts   Globs `json:"prompts"`
	// Users and Groups, if either is set, limit the rule to those callers.
	Users  Globs `json:"users"`
	Groups Globs `json:"groups"`
	// When holds globs that the named arguments must all match.
	When   map[string]Globs `json:"when"`
	Action string           `json:"action" enum:"allow,deny,confirm"`
	// Rate, such as "10/min", limits how often each user makes the matching calls.
	Rate Rate `json:"rate"`

	// Line is where the rule starts in the config file.
	Line int `json:"-"`
}

// Record bounds the call record.
type Record struct {
	KeepDays  int `json:"keep_days"`
	KeepCalls int `json:"keep_calls"`
}

func defaults() *Config {
	return &Config{
		PageChars:    defaultPageChars,
		MaxTools:     defaultMaxTools,
		MaxProcesses: defaultMaxProcesses,
		Record:       Record{KeepDays: 30, KeepCalls: 1_000_000},
	}
}
