package call

import (
	"context"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/wire"
	"github.com/patchbay/patchbay/tool"
)

// The gateway's tools by which a model finds and calls the others, when there are too many to list.
const (
	SearchTool = "patchbay_search"
	ReadTool   = "patchbay_read"
	AnyTool    = "patchbay_call"
)

// The gateway's tools that read on in a paged result, and make many calls at once.
const (
	MoreTool  = "patchbay_more"
	BatchTool = "patchbay_batch"
)

// IsSearchTool reports whether name is [SearchTool], [ReadTool] or [AnyTool].
func IsSearchTool(name string) bool { return name == SearchTool || name == ReadTool || name == AnyTool }

// IsOwnTool reports whether name is one of the gateway's own tools, which no server's tool may take.
func IsOwnTool(name string) bool { return IsSearchTool(name) || name == MoreTool || name == BatchTool }

// A Target is a tool, prompt, resource or task of one server. It is never changed.
type Target struct {
	// Name is the gateway-wide name, which rules and the record use.
	Name string
	// Original is the server's own name for it.
	Original string
	// Definition is what a client is shown, under the name that it must use.
	Definition rawjson.Object

	Server   *config.Server
	Upstream Handler

	// The rest is set only for a tool.

	// Class is the worst that the tool can do.
	Class tool.Class
	// PageChars is the size above which a result is paged, or 0.
	PageChars int
	// SelfPaged says that the tool keeps its results within the page size.
	SelfPaged bool
	// Schema returns the compiled input schema.
	Schema func() *schema.Schema
	// Mirrors returns the arguments that HTTP repeats in headers.
	Mirrors func() []wire.Mirror
	// Changed says that the definition differs from the approved one.
	Changed bool
}

// A Previewer is an upstream that can tell what a call would do before it runs.
type Previewer interface {
	Preview(ctx context.Context, req *Request) tool.Effect
}

// ClassOf returns the class that a tool's definition claims.
func ClassOf(definition rawjson.Object) tool.Class {
	switch hints := definition.Object("annotations"); {
	case hints.Bool("readOnlyHint"):
		return tool.Read
	case hints.Bool("destructiveHint"):
		return tool.Destructive
	}
	return tool.Write
}
