package agent

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// maxImageChars is the most base64 that every provider takes for one image.
const maxImageChars = 5 << 20

// attachmentTag starts what is attached to a message.
const attachmentTag = "<attachment"

// resultMessage returns a tool's result as the model gets it.
func resultMessage(id string, result call.Result) model.Message {
	m := model.Message{Role: model.FromTool, CallID: id, Text: call.Text(result), Failed: result.Bool("isError")}
	if m.Failed {
		m.Text = strings.TrimPrefix(m.Text, "Error: ") // each API has its own mark
	}
	_, others := call.Split(result)
	for _, block := range others {
		addBlock(&m, rawjson.AsObject(block))
	}
	if m.Text == "" {
		m.Text = "(no text)"
	}
	return m
}

// addBlock adds one of MCP's content blocks to m. What no model takes is described.
func addBlock(m *model.Message, block rawjson.Object) {
	switch block.Text("type") {
	case "text":
		addText(m, block.Text("text"))
	case "resource":
		addResource(m, block.Object("resource"))
	case "resource_link":
		addText(m, fmt.Sprintf("[link to %s: %s]", block.Text("uri"), text.OneLine(block.Text("name")+" "+block.Text("description"))))
	default:
		addBinary(m, block.Text("type"), block.Text("mimeType"), block.Text("data"))
	}
}

func addResource(m *model.Message, resource rawjson.Object) {
	if resource.Has("blob") {
		addBinary(m, resource.Text("uri"), resource.Text("mimeType"), resource.Text("blob"))
	} else {
		addAttachment(m, resource.Text("uri"), resource.Text("text"))
	}
}

func addAttachment(m *model.Message, source, content string) {
	addText(m, fmt.Sprintf(attachmentTag+" source=%q>\n%s\n</attachment>", source, strings.TrimSuffix(content, "\n")))
}

// addBinary goes by the bytes and not by the stated type, for a provider refuses
// the whole request if the two differ.
func addBinary(m *model.Message, name, statedType, encoded string) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	kind := http.DetectContentType(data)
	switch {
	case err == nil && len(encoded) <= maxImageChars && dialect.TakesImage(kind):
		m.Images = append(m.Images, model.Image{MIMEType: kind, Base64: base64.StdEncoding.EncodeToString(data)})
	default:
		addText(m, fmt.Sprintf("[%s left out: the model cannot take %s of %s]", name, text.Size(int64(len(data))), statedType))
	}
}

func addText(m *model.Message, more string) {
	if m.Text != "" {
		m.Text += "\n\n"
	}
	m.Text += more
}

// messagesOf returns the messages of a prompt or a sampling request.
func messagesOf(list rawjson.Value) []model.Message {
	var messages []model.Message
	for _, encoded := range rawjson.AsArray(list) {
		in, role := rawjson.AsObject(encoded), model.FromUser
		blocks := rawjson.AsArray(in.Get("content"))
		if blocks == nil {
			blocks = []rawjson.Value{in.Get("content")}
		}
		if in.Text("role") == string(model.FromModel) {
			role = model.FromModel
		}
		if n := len(messages); n == 0 || messages[n-1].Role != role {
			messages = append(messages, model.Message{Role: role})
		}
		m := &messages[len(messages)-1]
		for _, block := range blocks {
			addBlock(m, rawjson.AsObject(block))
		}
		if role == model.FromModel {
			m.Images = nil // no API takes them from the model
		} else if strings.TrimSpace(m.Text) == "" {
			m.Text = "(no text)"
		}
	}
	if n := len(messages); n == 0 || messages[n-1].Role == model.FromModel { // not every model goes on from its own words
		messages = append(messages, model.Message{Role: model.FromUser, Text: "Go on."})
	}
	return messages
}
