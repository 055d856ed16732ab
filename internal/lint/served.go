package lint

import (
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// AsServed returns a server's tools as it wrote them, before Patchbay repairs them.
// A built-in's get their prefix, since no model meets them without Patchbay.
func AsServed(source catalog.Source) []rawjson.Value {
	definitions := make([]rawjson.Value, len(source.Listing.Tools))
	for i, definition := range source.Listing.Tools {
		if prefix := source.Config.NamePrefix(); source.Config.Builtin != "" && prefix != "" {
			definition = definition.WithText("name", prefix+"_"+definition.Text("name"))
		}
		definitions[i] = definition.Value()
	}
	return definitions
}
