package files_test

import (
	"fmt"
	"go/build"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/servers/files"
	"github.com/patchbay/patchbay/tool"
)

// BenchmarkTools times what a gateway does for a call: the preview, then the tool.
func BenchmarkTools(b *testing.B) {
	source := filepath.Join(build.Default.GOROOT, "src")
	content := tree{"4k.txt": strings.Repeat(strings.Repeat("sample text ", 5)+"end\n", 64), "log": numbered(1, 1_000_000)}
	for i := range 1000 {
		content[fmt.Sprintf("many/file%04d.txt", i)] = "x"
	}
	f := setup(b, content, func(o *files.Options) { o.Roots = append(o.Roots, source) })
	for _, c := range []struct {
		name, tool string
		in         args
		want       string
	}{
		{"read-4KiB", "read", args{"path": "4k.txt"}, "sample text"},
		{"read-line-900000", "read", args{"path": "log", "offset": 900_000, "limit": 10}, "line 900000"},
		{"read-tail", "read", args{"path": "log", "offset": -10}, "line 1000000"},
		{"list-1000", "list", args{"path": "many"}, "file0999.txt"},
		{"find", "find", args{"path": source, "pattern": "*reader*"}, "reader.go"},
		{"search-text", "search", args{"path": source, "pattern": "ErrShortWrite"}, "bufio.go"},
		{"search-any-case", "search", args{"path": source, "pattern": "errshortwrite", "ignore_case": true}, "bufio.go"},
		{"search-regexp", "search", args{"path": source, "pattern": `func \w+Deadline\(`, "regex": true}, "context.go"},
	} {
		b.Run(c.name, func(b *testing.B) {
			req := &tool.Request{Method: "tools/call", Name: c.tool, Arguments: rawjson.Of(c.in), Checked: true}
			b.ReportAllocs()
			var reply tool.Response
			for b.Loop() {
				f.server.Preview(b.Context(), req.Name, req.Arguments)
				reply, _ = f.server.Handle(b.Context(), req)
			}
			mentions(b, string(reply.JSON()), c.want)
		})
	}
}
