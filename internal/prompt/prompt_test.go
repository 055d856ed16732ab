package prompt

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/lineedit"
	"github.com/patchbay/patchbay/internal/rawjson"
)

func ask(field, keys string) (answer rawjson.Object, screen string, err error) {
	var out strings.Builder
	terminal := &Terminal{out: &out, read: lineedit.New(strings.NewReader(keys), io.Discard).Read}
	answer, err = terminal.Ask(rawjson.AsObject(rawjson.Value(`{"requestedSchema":{"required":["f"],"properties":{"f":` + field + `}}}`)))
	return answer, out.String(), err
}

func TestFields(t *testing.T) {
	for _, c := range []struct{ field, keys, want, shown string }{
		{`{"type":"integer"}`, "\rx\r7\r", `7`, "needs an answer"},
		{`{"type":"string","default":"李"}`, "\r", `"李"`, ""},
		{`{"type":"boolean"}`, "n\r", `false`, ""},
		{`{"type":"string","enum":["once","no"]}`, "maybe\ry\r", `"once"`, "Type once or no"},
		{`{"type":"string","oneOf":[{"const":"h1","title":"Hero"}]}`, "h\r", `"h1"`, "h1: Hero"},
		{`{"type":"array","items":{"type":"string","enum":["Guitar","Piano","Drums"]}}`, "g, pia\r", `["Guitar","Piano"]`, ""},
	} {
		answer, screen, err := ask(c.field, c.keys)
		if got := string(answer.Object("content").Get("f")); err != nil || got != c.want || !strings.Contains(screen, c.shown) {
			t.Errorf("%s with %q gives %s, %v, and shows %q", c.field, c.keys, got, err, screen)
		}
	}
}

func TestCtrlDDeclinesAndCtrlCCancels(t *testing.T) {
	if answer, _, err := ask(`{}`, "\x04"); err != nil || answer.Text("action") != "decline" {
		t.Errorf("Ctrl-D gives %s, %v", answer.Value(), err)
	}
	if _, _, err := ask(`{}`, "\x03"); !errors.Is(err, context.Canceled) {
		t.Errorf("Ctrl-C gives %v", err)
	}
}
