package catalog

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// A resource keeps its URI, so that links in results stay valid. Only where two
// servers list the same URI or template does the later one get this prefix and
// its server's name in front.
const qualified = "patchbay://"

func qualifier(source Source) string { return qualified + url.PathEscape(source.Config.Name) + "/" }

func (c *Catalog) addResources() {
	add := func(source Source, definitions []rawjson.Object, key string, to *[]*call.Target) {
		for _, definition := range definitions {
			uri := definition.Text(key)
			shown := uri
			if earlier := c.named[call.Resources][uri]; earlier != nil && earlier.Server != source.Config {
				shown = qualifier(source) + uri
			}
			if uri != "" && c.named[call.Resources][shown] == nil && !c.hides(call.Resources, uri) {
				t := source.target(uri, uri)
				t.Definition = definition.WithText(key, shown)
				c.named[call.Resources][shown], *to = t, append(*to, t)
			}
		}
	}
	for _, source := range c.Sources {
		if source.Listing != nil {
			add(source, source.Listing.Resources, "uri", &c.Resources)
			add(source, source.Listing.Templates, "uriTemplate", &c.Templates)
		}
	}
}

// A route sends the URIs that match a pattern to a server.
type route struct {
	pattern *regexp.Regexp
	source  Source
}

// routes says where a URI that is not listed goes: by a template, else by a
// scheme that a server is known to use, else to the first server with resources.
func (c *Catalog) routes() []route {
	var byTemplate, byScheme, anything []route
	expression := regexp.MustCompile(`\\\{.*?\\\}`)
	for _, source := range c.Sources {
		if source.Listing == nil {
			continue
		}
		schemes := map[string]bool{}
		for _, resource := range source.Listing.Resources {
			scheme, _, _ := strings.Cut(resource.Text("uri"), ":")
			schemes[scheme] = true
		}
		add := func(to *[]route, pattern string) {
			if compiled, err := regexp.Compile(pattern); err == nil {
				*to = append(*to, route{compiled, source})
			}
		}
		for _, template := range source.Listing.Templates {
			uri := template.Text("uriTemplate")
			scheme, _, _ := strings.Cut(uri, ":")
			schemes[scheme] = true
			add(&byTemplate, "^"+expression.ReplaceAllString(regexp.QuoteMeta(uri), ".*")+"$")
		}
		for scheme := range schemes {
			add(&byScheme, "^(?i)"+regexp.QuoteMeta(scheme)+":")
		}
		if source.Listing.Capabilities.Has("resources") && source.Config.Builtin == "" {
			add(&anything, "")
		}
	}
	return append(append(byTemplate, byScheme...), anything...)
}

func (c *Catalog) route(uri string) *call.Target {
	for _, source := range c.Sources {
		if own, ok := strings.CutPrefix(uri, qualifier(source)); ok && !source.Own {
			return source.target(own, own)
		}
	}
	for _, route := range c.routing() {
		if route.pattern.MatchString(uri) {
			return route.source.target(uri, uri)
		}
	}
	return nil
}
