package wire

import (
	"slices"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// The revisions of MCP on either side of the change that removed sessions.
const (
	// Stateless is the revision that Patchbay speaks inside.
	Stateless = "2026-07-28"
	// LastWithSessions is the newest revision that opens with initialize.
	LastWithSessions = "2025-11-25"
)

// Revisions returns every revision that Patchbay speaks, newest first.
func Revisions() []string {
	return []string{Stateless, LastWithSessions, "2025-06-18", "2025-03-26", "2024-11-05"}
}

// HasSessions reports whether revision is a known one that opens with initialize.
func HasSessions(revision string) bool { return slices.Contains(Revisions()[1:], revision) }

// The methods that Patchbay looks into.
const (
	Discover    = "server/discover"
	Initialize  = "initialize"
	Ping        = "ping"
	SetLogLevel = "logging/setLevel"

	ListTools     = "tools/list"
	ListPrompts   = "prompts/list"
	ListResources = "resources/list"
	ListTemplates = "resources/templates/list"

	CallTool     = "tools/call"
	GetPrompt    = "prompts/get"
	ReadResource = "resources/read"
	Complete     = "completion/complete"

	Listen      = "subscriptions/listen"
	Subscribe   = "resources/subscribe"
	Unsubscribe = "resources/unsubscribe"

	ListTasks = "tasks/list"

	Elicit    = "elicitation/create"
	Sample    = "sampling/createMessage"
	ListRoots = "roots/list"

	Initialized      = "notifications/initialized"
	Cancelled        = "notifications/cancelled"
	Progress         = "notifications/progress"
	Log              = "notifications/message"
	Acknowledged     = "notifications/subscriptions/acknowledged"
	ResourceUpdated  = "notifications/resources/updated"
	ToolsChanged     = "notifications/tools/list_changed"
	PromptsChanged   = "notifications/prompts/list_changed"
	ResourcesChanged = "notifications/resources/list_changed"
	RootsChanged     = "notifications/roots/list_changed"
	TaskStatus       = "notifications/tasks/status"
)

// The keys of _meta that the protocol reserves.
const (
	MetaVersion      = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaClient       = "io.modelcontextprotocol/clientInfo"
	MetaServer       = "io.modelcontextprotocol/serverInfo"
	MetaLogLevel     = "io.modelcontextprotocol/logLevel"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
	MetaTask         = "io.modelcontextprotocol/related-task"
	MetaProgress     = "progressToken"
)

// IsTaskMethod reports whether method acts on one task, in any revision.
func IsTaskMethod(method string) bool {
	return method == "tasks/get" || method == "tasks/result" || method == "tasks/update" || method == "tasks/cancel"
}

// NameKey returns the member of params that says what method acts on, or "".
func NameKey(method string) string {
	switch {
	case method == CallTool, method == GetPrompt:
		return "name"
	case method == ReadResource, method == Subscribe:
		return "uri"
	case IsTaskMethod(method):
		return "taskId"
	}
	return ""
}

// Severity ranks a log level from 1 for debug. It is 0 for anything else.
func Severity(level string) int {
	return 1 + slices.Index([]string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}, level)
}

// Logged reports whether a client that asked for threshold gets the log message m.
func Logged(m *Message, threshold string) bool {
	return threshold != "" && Severity(m.Params.Text("level")) >= Severity(threshold)
}

// Implementation returns how Patchbay introduces itself, as a client or a server.
func Implementation(version string) rawjson.Value {
	return append(rawjson.AppendQuote([]byte(`{"name":"patchbay","version":`), version), '}')
}
