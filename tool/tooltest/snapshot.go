package tooltest

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"
)

// Snapshot fails the test unless file holds the server's tools, so that a change
// to what models see shows in review. With UPDATE_SNAPSHOTS set, it writes the file.
func (c *Client) Snapshot(file string) {
	c.tb.Helper()
	tools := c.Tools()
	if err := tools.Indent(jsontext.WithIndent("  ")); err != nil {
		c.tb.Fatal(err)
	}
	if os.Getenv("UPDATE_SNAPSHOTS") != "" {
		_ = os.MkdirAll(filepath.Dir(file), 0o755) // WriteFile reports a failure.
		if err := os.WriteFile(file, append(tools, '\n'), 0o644); err != nil {
			c.tb.Fatal(err)
		}
	}
	saved, err := os.ReadFile(file)
	if err != nil || !bytes.Equal(bytes.TrimSpace(bytes.ReplaceAll(saved, []byte("\r"), nil)), tools) {
		c.tb.Errorf("%s does not hold the server's tools. If they are right, run the test with UPDATE_SNAPSHOTS=1. They are:\n%s", file, tools)
	}
}
