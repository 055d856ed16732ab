package files_test

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/tool"
)

func (f *fixture) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(f.at(name)), "/")}).String()
}

func TestResources(t *testing.T) {
	f := setup(t, tree{"README.md": "# Hi\n", "汉 (100%).txt": utf16LE("text"), ".env": "secret", "../outside": "secret", "big": strings.Repeat("a", 9<<20)})
	listed, err := f.server.Handle(t.Context(), &tool.Request{Method: "resources/list"})
	must(t, err)
	mentions(t, string(listed.JSON()), `"`+f.uri("README.md")+`"`)
	for name, want := range map[string]string{"README.md": "# Hi\n", "汉 (100%).txt": "text"} {
		if got := f.Read(f.uri(name)).Text; got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	for uri, reason := range map[string]string{
		f.uri(".env"):                  "is hidden",
		f.uri(".") + "/%2e%2e/outside": "outside the allowed",
		f.uri("absent"):                "not found",
		f.uri("big"):                   "read tool",
	} {
		if _, err := f.server.Handle(t.Context(), &tool.Request{Method: "resources/read", Name: uri}); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want %q", uri, err, reason)
		}
	}
}

func TestReviewPrompt(t *testing.T) {
	f := setup(t, tree{"src/a.md": "```go\nx\n```\n", "src/.env": "secret", "long": numbered(1, 20000)})
	mentions(t, f.Prompt("review", args{"path": "src/a.md", "focus": "naming"}), "src/a.md", "naming", "``````\n```go\nx\n```\n``````\n")
	mentions(t, f.Prompt("review", args{"path": "src"}), "```\na.md\n```")
	mentions(t, f.Prompt("review", args{"path": "long"}), "Read on with offset=")
	if _, err := f.server.Handle(t.Context(), &tool.Request{Method: "prompts/get", Name: "review", Arguments: []byte(`{"path":"src/.env"}`)}); err == nil {
		t.Error("a hidden file went into a prompt")
	}
}
