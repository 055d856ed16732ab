package auth

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// MetadataPath stands before a resource's path to make that of its metadata (RFC 9728).
const MetadataPath = "/.well-known/oauth-protected-resource"

const mcpPath = "/mcp"

func (p *Provider) metadataURL(resource *url.URL) string {
	return p.origin + MetadataPath + resource.EscapedPath()
}

// Describe answers a request under [MetadataPath], which tells a client where
// to sign in. It is the same for any server's name, so it gives none away.
func (g *Gate) Describe(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.EscapedPath(), MetadataPath)
	if g.Verifier == nil || g.Verifier.Provider == nil || path != "" && !strings.HasPrefix(path+"/", mcpPath+"/") {
		http.Error(w, "There is nowhere to sign in for this path. Use a token from `patchbay token`.", http.StatusNotFound)
		return
	}
	p := g.Verifier.Provider
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	_, _ = w.Write(rawjson.Of(struct { // there is nobody left to tell
		Resource string   `json:"resource"`
		Name     string   `json:"resource_name"`
		Servers  []string `json:"authorization_servers"`
		Methods  []string `json:"bearer_methods_supported"`
		Scopes   []string `json:"scopes_supported,omitempty"`
	}{p.origin + path, "Patchbay", []string{p.Issuer}, []string{"header"}, p.Scopes}))
}
