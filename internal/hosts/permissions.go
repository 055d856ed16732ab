package hosts

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// An Approval says whether a host asks before it calls some of a server's tools.
type Approval struct {
	// Tools is a glob on the server's own names.
	Tools string
	// Action is "allow", "confirm", or "" to leave it to the tool's hints.
	Action string
}

// Action returns what the entry's approvals say of a tool.
func (e *Entry) Action(tool string) string {
	for _, a := range e.Approvals {
		if glob.New([]string{a.Tools}).Match(tool) {
			return a.Action
		}
	}
	return ""
}

// permit records one of a host's verdicts on the tools that a glob matches.
func (e *Entry) permit(tools, verdict string) {
	switch verdict {
	case "deny", "false":
		if tools == "*" {
			e.Server.Enabled = new(false)
		} else if !slices.Contains(e.Server.DisabledTools, tools) {
			e.Server.DisabledTools = append(e.Server.DisabledTools, tools)
		}
	case "allow", "approve":
		e.Approvals = append(e.Approvals, Approval{tools, "allow"})
	case "ask", "prompt":
		e.Approvals = append(e.Approvals, Approval{tools, "confirm"})
	case "auto", "writes":
		e.Approvals = append(e.Approvals, Approval{tools, ""})
	}
}

// readApprovals reads those that are inside the entry.
func (e *Entry) readApprovals() {
	for _, tool := range e.Raw.Object("tools") {
		e.permit(tool.Name, rawjson.AsObject(tool.Value).Text("approval_mode"))
	}
	e.permit("*", e.Raw.Text("default_tools_approval_mode"))
	for _, tool := range slices.Concat(list(e.Raw.Get("alwaysAllow")), list(e.Raw.Get("autoApprove"))) {
		e.permit(tool, "allow")
	}
	if e.Raw.Bool("trust") {
		e.permit("*", "allow")
	}
}

// claudePermissions merges the lists of the project's settings and the user's, as Claude Code does.
func claudePermissions(doc *config.Document, e *Entry) {
	files := []rawjson.Object{
		beside(doc, ".claude/settings.local.json"), beside(doc, ".claude/settings.json"), beside(doc, "settings.json"),
		readTree(Path{"$CLAUDE_CONFIG_DIR/settings.json", "~/.claude/settings.json"}.Find()),
	}
	for _, verdict := range []string{"deny", "ask", "allow"} {
		var rules []string
		for _, settings := range files {
			rules = append(rules, list(settings.Object("permissions").Get(verdict))...)
		}
		slices.Sort(rules)
		for _, rule := range slices.Compact(rules) {
			if rule == "mcp__"+e.Name {
				e.permit("*", verdict)
			} else if tools, ok := strings.CutPrefix(rule, "mcp__"+e.Name+"__"); ok {
				e.permit(tools, verdict)
			}
		}
	}
}

func geminiPermissions(doc *config.Document, e *Entry) {
	lists := doc.Tree.Object("mcp")
	switched := beside(doc, "mcp-server-enablement.json").Object(strings.ToLower(e.Name))
	if allowed := list(lists.Get("allowed")); slices.Contains(list(lists.Get("excluded")), e.Name) ||
		allowed != nil && !slices.Contains(allowed, e.Name) || string(switched.Get("enabled")) == "false" {
		e.permit("*", "deny")
	}
}

// openCodePermissions reads globs on SERVER_TOOL, of which the last that matches wins.
func openCodePermissions(doc *config.Document, e *Entry) {
	for _, rule := range slices.Backward(slices.Concat(doc.Tree.Object("tools"), doc.Tree.Object("permission"))) {
		if tools, ok := strings.CutPrefix(rule.Name, e.Name+"_"); ok {
			e.permit(tools, rawjson.Plain(rule.Value))
		} else if start, ok := strings.CutSuffix(rule.Name, "*"); ok && start != "" && strings.HasPrefix(e.Name, start) {
			e.permit("*", rawjson.Plain(rule.Value))
		}
	}
}

func beside(doc *config.Document, name string) rawjson.Object {
	return readTree(filepath.Join(filepath.Dir(doc.File), name))
}

// readTree reads another of the host's files. One that the host could not read either says nothing.
func readTree(file string) rawjson.Object {
	other, err := config.ReadDocument(file)
	if err != nil {
		return nil
	}
	return other.Tree
}

func list(v rawjson.Value) []string {
	var items []string
	for _, item := range rawjson.AsArray(v) {
		items = append(items, rawjson.Unquote(item))
	}
	return items
}
