package openapi

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"mime"
	"mime/multipart"
	"net/textproto"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

// encode writes v in the body's media type.
func (b *body) encode(v rawjson.Value) (data []byte, contentType string, err error) {
	switch kind := essence(b.mediaType); {
	case isJSON(kind):
		return v, b.mediaType, nil
	case kind == formType:
		return b.form(rawjson.AsObject(v)), b.mediaType, nil
	case kind == multipartType:
		return b.multipart(rawjson.AsObject(v))
	}
	data, err = content(v)
	return data, b.mediaType, err
}

func (b *body) form(fields rawjson.Object) []byte {
	var pairs []string
	for _, field := range fields {
		encoding := b.encoding.Object(field.Name)
		p := newParameter(field.Name, inQuery, encoding)
		styled := encoding.Has("style") || encoding.Has("explode") || encoding.Has("allowReserved")
		p.json = !styled && (field.Value.Kind() == '{' || isJSON(encoding.Text("contentType")))
		if !isNull(field.Value) {
			pairs = append(pairs, p.pairs(field.Value)...)
		}
	}
	return []byte(strings.Join(pairs, "&"))
}

func (b *body) multipart(fields rawjson.Object) (data []byte, contentType string, err error) {
	var out bytes.Buffer
	w := multipart.NewWriter(&out)
	for _, field := range fields {
		values := rawjson.AsArray(field.Value)
		if values == nil && !isNull(field.Value) {
			values = []rawjson.Value{field.Value}
		}
		for _, v := range values {
			if err := b.writePart(w, field.Name, v); err != nil {
				return nil, "", err
			}
		}
	}
	err = w.Close()
	return out.Bytes(), w.FormDataContentType(), err
}

func (b *body) writePart(w *multipart.Writer, name string, v rawjson.Value) (err error) {
	header := textproto.MIMEHeader{"Content-Disposition": {mime.FormatMediaType("form-data", map[string]string{"name": name})}}
	declared, _, _ := strings.Cut(b.encoding.Object(name).Text("contentType"), ",")
	if strings.Contains(declared, "*") {
		declared = ""
	}
	data := []byte(rawjson.Plain(v))
	switch {
	case b.files[name]:
		header.Set("Content-Disposition", multipart.FileContentDisposition(name, name))
		declared = cmp.Or(declared, binaryType)
		if data, err = content(v); err != nil {
			return err
		}
	case v.Kind() == '{':
		declared = cmp.Or(declared, "application/json")
	}
	if declared != "" {
		header.Set("Content-Type", declared)
	}
	part, err := w.CreatePart(header)
	if err == nil {
		_, err = part.Write(data)
	}
	return err
}

// content returns the bytes that an argument with a [contentSchema] stands for.
func content(v rawjson.Value) ([]byte, error) {
	encoded, isBinary := strings.CutPrefix(rawjson.Plain(v), base64Prefix)
	if !isBinary {
		return []byte(encoded), nil
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, &tool.Error{What: "What follows " + base64Prefix + " is not base64", Why: err.Error(), Next: "Correct it and call again."}
	}
	return data, nil
}
