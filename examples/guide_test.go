package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const module = "github.com/patchbay/patchbay"

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// quotes returns the guide's blocks of Go.
func quotes(t *testing.T) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, "../docs/writing-a-server.md"), -1) {
		blocks = append(blocks, match[1])
	}
	if blocks == nil {
		t.Fatal("the guide has no Go")
	}
	return blocks
}

func TestGuideQuotesTheExamples(t *testing.T) {
	var source strings.Builder
	files, _ := filepath.Glob("*/*.go")
	for _, file := range files {
		source.WriteString(read(t, file))
	}
	for _, block := range quotes(t) {
		if !strings.Contains(source.String(), block) {
			t.Errorf("no example has:\n%s", block)
		}
	}
}

// build compiles the main package in dir, and connects to it with the official client.
func build(t *testing.T, dir string, flags ...string) *mcp.ClientSession {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "server.exe")
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"build", "-buildvcs=false", "-o", binary}, flags...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(binary)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func call(t *testing.T, session *mcp.ClientSession, name string) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestAnOutsideModuleBuildsTheGuidesServer(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	// It starts from Patchbay's own requirements, so that it needs no network.
	goMod := strings.Replace(read(t, "../go.mod"), "module "+module, "module sysinfo", 1) +
		"\nrequire " + module + " v0.0.0\nreplace " + module + " => \"" + filepath.ToSlash(checkout) + "\"\n"
	dir := t.TempDir()
	for name, content := range map[string]string{"go.mod": goMod, "go.sum": read(t, "../go.sum"), "main.go": quotes(t)[0]} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := call(t, build(t, dir, "-mod=mod"), "get_system_info"); !strings.HasPrefix(got, runtime.GOOS+" on "+runtime.GOARCH) {
		t.Errorf("got %q", got)
	}
}

func TestExpensesServesStdio(t *testing.T) {
	if got := call(t, build(t, "expenses"), "list_claims"); got != "[]" {
		t.Errorf("got %q", got)
	}
}
