package tool

import (
	"context"
	"fmt"
	"slices"

	"github.com/yosida95/uritemplate/v3"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Resource describes data that a host can attach to a conversation.
type Resource struct {
	// URI names the resource. An RFC 6570 template, such as "file:///{+path}", names a family.
	URI         string
	Name        string
	Description string
	MIMEType    string
}

type resource struct {
	Resource
	template *uritemplate.Template // nil for a single resource
	read     func(context.Context, string) (Content, error)
}

// AddResource adds a resource, or a family of them, whose content read returns.
// It panics if the URI is a malformed template.
func AddResource(s *Server, spec Resource, read func(ctx context.Context, uri string) (Content, error)) {
	r := &resource{Resource: spec, read: read}
	if template := uritemplate.MustNew(spec.URI); len(template.Varnames()) > 0 {
		r.template = template
	}
	s.resources = append(s.resources, r)
}

func (s *Server) resourcesOf(templates bool) []*resource {
	return slices.DeleteFunc(slices.Clone(s.resources), func(r *resource) bool { return (r.template != nil) != templates })
}

func (r *resource) definition() rawjson.Value {
	def := struct {
		URI         string `json:"uri,omitempty"`
		URITemplate string `json:"uriTemplate,omitempty"`
		Name        string `json:"name"`
		Description string `json:"description,omitempty"`
		MIMEType    string `json:"mimeType,omitempty"`
	}{URI: r.URI, Name: r.Name, Description: r.Description, MIMEType: r.MIMEType}
	if r.template != nil {
		def.URI, def.URITemplate = "", r.URI
	}
	return rawjson.Of(def)
}

func (s *Server) readResource(ctx context.Context, uri string) (rawjson.Object, error) {
	i := slices.IndexFunc(s.resources, func(r *resource) bool { return r.URI == uri })
	if i < 0 {
		i = slices.IndexFunc(s.resources, func(r *resource) bool { return r.template != nil && r.template.Regexp().MatchString(uri) })
	}
	if i < 0 {
		return nil, fmt.Errorf("resource %s %w", uri, ErrNotFound)
	}
	r := s.resources[i]
	content, err := guarded(r.Name, func() (Content, error) { return r.read(ctx, uri) })
	if err != nil {
		return nil, err
	}
	item := rawjson.Object{}.WithText("uri", uri)
	if content.MIMEType == "" {
		content.MIMEType = r.MIMEType
	}
	if content.MIMEType != "" {
		item = item.WithText("mimeType", content.MIMEType)
	}
	if content.Data != nil {
		item = item.With("blob", rawjson.Of(content.Data))
	} else {
		item = item.WithText("text", content.Text)
	}
	return rawjson.Object{}.With("contents", rawjson.Array(item.Value())), nil
}
