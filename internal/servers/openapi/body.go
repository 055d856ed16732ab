package openapi

import (
	"mime"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	binaryType    = "application/octet-stream"
	// base64Prefix marks bytes that are not text, as a data: URL does.
	base64Prefix = "data:;base64,"
)

// A body says how an operation's request body is written.
type body struct {
	mediaType string
	required  bool
	encoding  rawjson.Object  // of a form's fields
	files     map[string]bool // the fields of a multipart form that are files
}

func essence(mediaType string) string {
	name, _, _ := mime.ParseMediaType(mediaType)
	return name
}

func isJSON(mediaType string) bool {
	name := essence(mediaType)
	return strings.HasSuffix(name, "/json") || strings.HasSuffix(name, "+json")
}

// preference ranks media types, from the one that carries a model's arguments best.
func preference(media rawjson.Member) int {
	name := essence(media.Name)
	return slices.Index([]bool{name == "application/json", isJSON(name), name == formType, name == multipartType, true}, true)
}

func (e *endpoint) addBody(t *translator, op *operation) error {
	holder, err := t.doc.object(op.fields.Get("requestBody"))
	content := holder.Object("content")
	if len(content) == 0 {
		return err
	}
	chosen := slices.MinFunc(content, func(a, b rawjson.Member) int { return preference(a) - preference(b) })
	media := rawjson.AsObject(chosen.Value)
	schema := t.schema(media.Get("schema"), 0)
	b := &body{mediaType: chosen.Name, required: holder.Bool("required"), encoding: rawjson.AsObject(media.Get("encoding").Clone()), files: map[string]bool{}}
	if strings.Contains(b.mediaType, "*") {
		if b.mediaType = "application/json"; isFile(schema) {
			b.mediaType = binaryType
		}
	}
	e.body = b
	kind := essence(b.mediaType)
	if !isJSON(kind) && kind != formType && kind != multipartType {
		schema = contentSchema(described(rawjson.Object{}.WithText("description", "The body, as "+kind+"."), holder))
		holder = nil
	}
	fields, required, plain := fieldsOf(schema)
	for i, field := range fields {
		if kind == multipartType {
			fields[i].Value = b.markFile(field)
		}
	}
	if !plain || len(fields) == 0 {
		e.arguments = append(e.arguments, argument{parameter: parameter{name: inBody}, in: inBody, required: b.required, schema: described(schema, holder).Value()})
		return nil
	}
	for _, field := range fields {
		e.arguments = append(e.arguments, argument{
			parameter: parameter{name: field.Name}, in: inField, required: b.required && slices.Contains(required, field.Name), schema: field.Value,
		})
	}
	return nil
}

// fieldsOf returns an object's properties, and whether they say all that there
// is to say about it. If so, each can be an argument of its own.
func fieldsOf(schema rawjson.Object) (fields rawjson.Object, required []string, plain bool) {
	fields, required = schema.Object("properties"), texts(schema.Get("required"))
	open := schema.Has("additionalProperties") && schema.Get("additionalProperties").Kind() != 'f'
	plain = !open && !slices.ContainsFunc([]string{"anyOf", "oneOf", "$ref"}, schema.Has) && (types(schema) == nil || slices.Contains(types(schema), "object"))
	for _, part := range rawjson.AsArray(schema.Get("allOf")) {
		more, moreRequired, morePlain := fieldsOf(rawjson.AsObject(part))
		plain = plain && morePlain && !slices.ContainsFunc(more, func(m rawjson.Member) bool { return fields.Has(m.Name) })
		fields, required = append(fields, more...), append(required, moreRequired...)
	}
	return fields, required, plain
}

func isFile(schema rawjson.Object) bool {
	return schema.Text("format") == "binary" || schema.Has("contentMediaType") && !schema.Has("contentEncoding")
}

// contentSchema returns the schema of an argument that is sent as bytes.
func contentSchema(original rawjson.Object) rawjson.Object {
	const how = " Give the content as text, or as " + base64Prefix + " and its base64."
	return rawjson.Object{}.WithText("type", "string").WithText("description", strings.TrimSpace(original.Text("description")+how))
}

// markFile notes a field that holds one file or several, and returns its schema.
func (b *body) markFile(field rawjson.Member) rawjson.Value {
	schema := rawjson.AsObject(field.Value)
	switch {
	case isFile(schema):
		b.files[field.Name] = true
		return contentSchema(schema).Value()
	case isFile(schema.Object("items")):
		b.files[field.Name] = true
		return schema.With("items", contentSchema(nil).Value()).Value()
	}
	return field.Value
}
