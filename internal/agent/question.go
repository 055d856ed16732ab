package agent

import (
	"bytes"
	"context"
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/wire"
)

// MaxInput is the size of the largest Input of a [Question].
const MaxInput = 8 << 20

// A Question is what the user asks.
type Question struct {
	// Text is as typed. In it, @URI attaches a resource, and a leading /NAME runs a prompt.
	Text string
	// Input is text or an image that goes with it. Nothing in it is interpreted.
	Input []byte
}

// compose returns the messages that put q to the model. The last is the user's.
func (t *turn) compose(ctx context.Context, q Question) ([]model.Message, error) {
	messages := []model.Message{{Role: model.FromUser, Text: strings.ToValidUTF8(strings.TrimSpace(q.Text), "\uFFFD")}}
	if name, rest, ok := command(q.Text); ok {
		var err error
		if messages, err = t.runPrompt(ctx, name, rest); err != nil {
			return nil, err
		}
	}
	last := &messages[len(messages)-1]
	for _, uri := range t.mentions(q.Text) {
		result, err := t.converse(ctx, &call.Request{Method: wire.ReadResource, Name: uri, Caller: t.Caller})
		if err != nil {
			return nil, err
		}
		for _, part := range rawjson.AsArray(result.Get("contents")) {
			addResource(last, rawjson.AsObject(part))
		}
	}
	if err := t.addInput(last, q.Input); err != nil {
		return nil, err
	}
	if last.Text == "" {
		return nil, call.Errorf(call.Invalid, `there is no question. Give one, as in: patchbay ask "What OS version am I running?"`)
	}
	return messages, nil
}

// command splits a line of the form /NAME REST. A path such as /etc/hosts is not one.
func command(line string) (name, rest string, ok bool) {
	match := regexp.MustCompile(`(?s)^/([\w-]+)(\s.*)?$`).FindStringSubmatch(line)
	if match == nil {
		return "", "", false
	}
	return match[1], strings.TrimSpace(match[2]), true
}

// mentions returns each URI that follows an @, less the punctuation of the
// sentence around it. One with no // counts only if a server lists it.
func (t *turn) mentions(line string) (uris []string) {
	known := t.Gateway.Known(t.Caller)
	listed := func(uri string) bool {
		target := known.Find(call.Resources, uri)
		return target != nil && target.Definition.Text("uri") == uri
	}
	for _, match := range regexp.MustCompile(`\B@([a-zA-Z][\w+.-]*:[^\s，。、；：？！（）]+)`).FindAllStringSubmatch(line, -1) {
		uri := match[1]
		if !listed(uri) {
			uri = strings.TrimRight(uri, ".,;:?!)'\"`")
		}
		if (listed(uri) || strings.Contains(uri, "://")) && !slices.Contains(uris, uri) {
			uris = append(uris, uri)
		}
	}
	return uris
}

func (t *turn) runPrompt(ctx context.Context, name, typed string) ([]model.Message, error) {
	req := &call.Request{Method: wire.GetPrompt, Name: name, Caller: t.Caller}
	target, err := t.Gateway.Find(ctx, req)
	if call.KindOf(err) == call.NotFound {
		err = call.Errorf(call.NotFound, "%w To send this as text, put a space before the slash.", err)
	}
	if err != nil {
		return nil, err
	}
	args, loose := splitArguments(typed)
	var declared []string
	for _, encoded := range rawjson.AsArray(target.Definition.Get("arguments")) {
		argument := rawjson.AsObject(encoded)
		key := argument.Text("name")
		if declared = append(declared, key); loose != "" && !args.Has(key) {
			args, loose = args.WithText(key, loose), ""
		}
		if argument.Bool("required") && !args.Has(key) {
			return nil, call.Errorf(call.Invalid, "the prompt %s needs %s. Give it as in: /%[1]s %[2]s=VALUE", name, key)
		}
	}
	for _, given := range args {
		if !slices.Contains(declared, given.Name) {
			return nil, call.Errorf(call.Invalid, "the prompt %s has no argument %q.%s `patchbay prompts` lists its arguments.", name, given.Name, text.Suggest(given.Name, declared))
		}
	}
	req.Args = args.Value()
	result, err := t.converse(ctx, req)
	if err != nil {
		return nil, err
	}
	messages := messagesOf(result.Get("messages"))
	if loose != "" {
		addText(&messages[len(messages)-1], loose)
	}
	return messages, nil
}

// splitArguments returns the key=value pairs in typed, and the text before the
// first. A value runs to the next key, since a shell will have taken its quotes.
func splitArguments(typed string) (args rawjson.Object, loose string) {
	keys := regexp.MustCompile(`(?:^|\s)([\pL_][\pL\d_.-]*)=("[^"]*")?`).FindAllStringSubmatchIndex(typed, -1)
	for _, at := range slices.Backward(keys) {
		value := strings.TrimSpace(typed[at[3]+1:])
		if at[4] >= 0 && value == typed[at[4]:at[5]] {
			value = value[1 : len(value)-1]
		}
		args, typed = args.WithText(typed[at[2]:at[3]], value), typed[:at[0]]
	}
	slices.Reverse(args)
	return args, strings.TrimSpace(typed)
}

// addInput attaches input to m or, if m has no text, makes it the question.
func (t *turn) addInput(m *model.Message, input []byte) error {
	if len(input) > MaxInput {
		return call.Errorf(call.Invalid, "the piped input is over %s, which no model takes. Pipe a part of it, or name the file so that the model can search it.", text.Size(MaxInput))
	}
	kind := http.DetectContentType(input)
	if dialect.TakesImage(kind) {
		if base64.StdEncoding.EncodedLen(len(input)) > maxImageChars {
			return call.Errorf(call.Invalid, "the piped image has %d bytes, and models take up to %d. Scale it down.", len(input), maxImageChars/4*3)
		}
		m.Images = append(m.Images, model.Image{MIMEType: kind, Base64: base64.StdEncoding.EncodeToString(input)})
		return nil
	}
	decoded, err := text.Decode(input)
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return call.Errorf(call.Invalid, "the piped input is %s, which a model cannot read. Pipe text, or a PNG, JPEG, GIF or WebP image.", kind)
	}
	if !utf8.Valid(decoded) {
		t.notify("the piped input is not all UTF-8, so some characters are lost. Convert it first, as with iconv")
	}
	switch content := t.Gateway.Masker().Text(strings.ToValidUTF8(string(decoded), "\uFFFD")); {
	case strings.TrimSpace(content) == "":
	case m.Text == "":
		m.Text = strings.TrimSpace(content)
	default:
		addAttachment(m, "stdin", content)
	}
	return nil
}
