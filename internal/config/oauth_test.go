package config

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOAuthAsHostsWriteIt(t *testing.T) {
	full := OAuth{ClientID: "id", ClientSecret: "hush", CallbackPort: 8976}
	for _, c := range []struct {
		file, content string
		want          OAuth
		scopes        Strings
	}{
		{"a.toml", "[mcp_servers.s]\nurl = 'https://example.com'\nscopes = ['read']\n" +
			"oauth = { client_id = 'id', client_secret = 'hush', callback_port = 8976, of_a_later_release = 1 }", full, Strings{"read"}},
		{"a.json", `{"mcpServers":{"s":{"url":"https://example.com",
			"oauth":{"enabled":true,"clientId":"id","clientSecret":"hush","callbackPort":8976,"scopes":["read"],"tokenUrl":null}}}}`, full, Strings{"read"}},
		{"a.json", `{"mcpServers":{"s":{"url":"https://example.com","oauth":false}}}`, OAuth{}, nil},
	} {
		file := filepath.Join(t.TempDir(), c.file)
		if err := os.WriteFile(file, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		cfg, err := Source{File: file}.Load()
		if err != nil {
			t.Fatal(err)
		}
		if s := cfg.Servers["s"]; s.Err != nil || s.OAuth != c.want || !slices.Equal(s.Scopes, c.scopes) {
			t.Errorf("%s\ngave %+v", c.content, s)
		}
		if c.want == full && !slices.Contains(cfg.Secrets(), "hush") {
			t.Errorf("the client secret of %s is not masked", c.file)
		}
	}
}
