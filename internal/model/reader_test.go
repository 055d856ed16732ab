package model

import (
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
)

func TestChatCallsAsServersSendThem(t *testing.T) {
	for name, c := range map[string]struct{ parts, want string }{
		"one index for all": {`{"index":0,"id":"1","function":{"name":"a","arguments":"{}"}} {"index":0,"id":"2","function":{"name":"b","arguments":"{}"}}`, "a{} b{} "},
		"no ids":            {`{"function":{"name":"a","arguments":"{}"}} {"function":{"name":"a","arguments":"{}"}}`, "a{} a{} "},
		"one id for all":    {`{"index":0,"id":"1","function":{"name":"a"}} {"index":1,"id":"1","function":{"name":"b"}}`, "a b "},
		"name repeated":     {`{"index":0,"id":"1","function":{"name":"a","arguments":"{"}} {"index":0,"id":"1","function":{"name":"a","arguments":"}"}} {"index":0,"id":"1","function":{"name":"a","arguments":""}}`, "a{} "},
		"object arguments":  {`{"index":0,"function":{"name":"a","arguments":{"n":1}}}`, `a{"n":1} `},
	} {
		r := chatAPI{}.reader(func(Delta) {})
		for part := range strings.FieldsSeq(c.parts) {
			if err := r.event([]byte(`{"choices":[{"delta":{"tool_calls":[` + part + `]}}]}`)); err != nil {
				t.Fatal(err)
			}
		}
		_ = r.event([]byte("[DONE]"))
		got, ids := "", map[string]bool{"": true}
		for _, call := range r.reply().Calls {
			if got += call.Name + call.Arguments + " "; ids[call.ID] {
				t.Errorf("%s: the id %q is empty or repeated", name, call.ID)
			}
			ids[call.ID] = true
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRefusalsOfCompatibleServers(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   Kind
	}{
		{400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key.","status":"INVALID_ARGUMENT"}}]`, BadKey},
		{404, `{"error":{"message":"model \"x\" not found, try pulling it first","type":"api_error"}}`, UnknownModel},
		{400, `{"error":{"message":"Model Not Exist"}}`, UnknownModel},
		{400, `{"detail":"The 'x' model is not supported when using Codex with a ChatGPT account."}`, UnknownModel},
		{400, `{"error":{"message":"library/x does not support tools"}}`, NoTools},
		{400, `{"error":{"message":"the request exceeds the available context size","type":"exceed_context_size_error"}}`, ContextFull},
		{500, `{"error":{"message":"JSON schema conversion failed"}}`, Refused},
		{500, `{"error":{"message":"image input is not supported - hint: you may need to provide the mmproj"}}`, NoImages},
		{503, `{"error":{"message":"Loading model"}}`, Unavailable},
		{502, `<html>Bad Gateway</html>`, Unavailable},
		{404, `404 page not found`, WrongEndpoint},
		{402, `{"error":{"message":"Insufficient Balance"}}`, NoCredit},
	} {
		if got := New(Endpoint{}).refusal(c.status, []byte(c.body)); got.Kind != c.want {
			t.Errorf("%s gave: %v", c.body, got)
		}
	}
}

// Whatever a server streams, the request after it must be valid JSON.
func FuzzReaders(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":"a","tool_calls":[{"function":{"name":"a","arguments":"{"}}]}}]}` + "\n[DONE]")
	f.Add(`{"type":"response.output_item.done","item":{"type":"function_call"}}` + "\n" + `{"type":"response.completed"}`)
	f.Add(`{"type":"response.output_item.done"}` + "\n" + `{"type":"response.completed","response":{"output":[1,{"type":"function_call"}]}}`)
	f.Add(`{"type":"content_block_start","content_block":{"type":"tool_use"}}` + "\n" + `{"type":"content_block_delta","delta":{"partial_json":"["}}` + "\n" + `{"type":"message_stop"}`)
	f.Fuzz(func(t *testing.T, stream string) {
		for _, api := range []string{OpenAIChat, OpenAIResponses, Anthropic} {
			c := New(Endpoint{API: api})
			r := c.api.reader(func(Delta) {})
			for line := range strings.SplitSeq(stream, "\n") {
				if r.event([]byte(line)) != nil {
					break
				}
			}
			if reply := r.reply(); reply != nil {
				c.finish(reply, nil)
				if body, _ := c.encode(Request{Messages: []Message{reply.Message}}); rawjson.AsObject(body) == nil {
					t.Errorf("%s would send %s", api, body)
				}
			}
		}
	})
}
