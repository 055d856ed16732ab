package call

import (
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Result is an MCP result as its server wrote it. A complete one has no resultType.
type Result = rawjson.Object

// TextBlock returns a content block of text.
func TextBlock(s string) rawjson.Value {
	return append(rawjson.AppendQuote(append(make([]byte, 0, len(s)+len(s)/8+32), `{"type":"text","text":`...), s), '}')
}

// Content returns a tool's result with the given blocks.
func Content(blocks ...rawjson.Value) Result {
	return Result{}.With("content", rawjson.Array(blocks...))
}

// Failure returns err as a tool's result, for a model to read. The text says
// that it is an error, because some hosts do not show isError.
func Failure(err error) Result {
	return Content(TextBlock("Error: "+err.Error())).With("isError", rawjson.Value("true"))
}

// Split separates the text of a tool's result, that of embedded resources
// included, from its other blocks, such as images.
func Split(result Result) (text string, others []rawjson.Value) {
	var texts []string
	for _, raw := range rawjson.AsArray(result.Get("content")) {
		block := rawjson.AsObject(raw)
		if block.Text("type") == "text" {
			texts = append(texts, block.Text("text"))
		} else if resource := block.Object("resource"); resource.Has("text") {
			texts = append(texts, resource.Text("uri")+":\n"+resource.Text("text"))
		} else {
			others = append(others, raw)
		}
	}
	return strings.Join(texts, "\n"), others
}

// Text returns the text of a tool's result or, if it has none, its structured content.
func Text(result Result) string {
	text, _ := Split(result)
	if text == "" && result.Has("structuredContent") {
		return string(result.Get("structuredContent"))
	}
	return text
}
