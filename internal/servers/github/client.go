package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/patchbay/patchbay/internal/weburl"
	"github.com/patchbay/patchbay/tool"
)

const (
	publicAPI    = "https://api.github.com"
	maxRedirects = 5
)

func connect(opts Options) (*server, error) {
	root, err := apiRoot(cmp.Or(opts.APIURL, publicAPI))
	if err != nil {
		return nil, err
	}
	g := new(server)
	if g.scope, err = parseScope(opts.Repos); err != nil {
		return nil, err
	}
	settings := []gh.ClientOptionsFunc{
		gh.WithURLs(new(root.String()), new(root.String())),
		gh.WithHTTPClient(&http.Client{CheckRedirect: g.checkRedirect}),
		gh.WithUserAgent("patchbay"),
	}
	token := strings.TrimSpace(opts.Token)
	if token == "" {
		token, g.noToken = environmentToken(root)
	}
	if token != "" {
		settings = append(settings, gh.WithAuthToken(token))
	}
	g.api, err = gh.NewClient(settings...)
	return g, err
}

// apiRoot takes the address of an API, or of the site that it belongs to.
func apiRoot(address string) (*url.URL, error) {
	u := weburl.Parse(strings.TrimRight(address, "/"))
	if u == nil {
		return nil, errors.New(`its api_url is not an http or https address. Write it as in api_url = "https://github.example.com/api/v3"`)
	}
	u.Host = strings.ToLower(u.Host)
	switch {
	case u.Path != "" || strings.HasPrefix(u.Host, "api.") || weburl.IsLoopback(u.Host):
	case u.Host == "github.com" || strings.HasSuffix(u.Host, ".ghe.com"):
		u.Host = "api." + u.Host
	default:
		u.Path = "/api/v3"
	}
	return u, nil
}

// environmentToken returns the environment's token if it may go to root, or
// else advice. Such a token belongs to github.com unless the environment also
// names its host, as GitHub Actions does. A proxy on this machine may have it too.
func environmentToken(root *url.URL) (token, advice string) {
	for _, name := range []string{"GITHUB_PERSONAL_ACCESS_TOKEN", "GITHUB_TOKEN"} {
		token := strings.TrimSpace(os.Getenv(name))
		if token == "" {
			continue
		}
		home, err := apiRoot(cmp.Or(os.Getenv("GITHUB_API_URL"), publicAPI))
		if weburl.IsLoopback(root.Host) || err == nil && weburl.SameOrigin(home, root) {
			return token, ""
		}
		return "", fmt.Sprintf(`%s was not sent, since it may be meant for another host than %s. To use it there, set token = "${%[1]s}".`, name, root.Host)
	}
	return "", "No token is set. Give this server a `token`, or set GITHUB_TOKEN where Patchbay is started."
}

// checkRedirect follows GitHub to a repository or issue that has moved, unless
// it may have moved out of scope or a write would turn into a read.
func (g *server) checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case !weburl.SameOrigin(next.URL, via[0].URL) || len(via) > maxRedirects:
		return &tool.Error{What: "GitHub's redirect to " + next.URL.Host + " was not followed", Why: "it leads away from the API", Next: "Check `api_url`."}
	case g.scope != nil || next.Method != via[0].Method:
		return &tool.Error{What: "The repository or issue has moved", Why: "it was renamed or transferred", Next: "Use its new name, which `repos` must allow if it is set."}
	}
	return nil
}
