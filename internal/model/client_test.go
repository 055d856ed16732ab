package model_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/model/modeltest"
	"github.com/patchbay/patchbay/internal/rawjson"
)

func eachAPI(t *testing.T, test func(t *testing.T, api string)) {
	t.Parallel()
	for _, api := range modeltest.APIs() {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			test(t, api)
		})
	}
}

func endpoint(mock *modeltest.Server, api string) model.Endpoint {
	return model.Endpoint{API: api, Name: modeltest.Model, BaseURL: mock.URL, Key: modeltest.Key, KeyFrom: "MOCK_KEY"}
}

func question(tools ...model.Tool) model.Request {
	return model.Request{System: "Be brief.", Messages: []model.Message{{Role: model.FromUser, Text: "Why?"}}, Tools: tools}
}

// step gets a reply, and adds it to req with a result for each call.
func step(t *testing.T, c *model.Client, req *model.Request, images ...model.Image) *model.Reply {
	t.Helper()
	var streamed string
	reply, err := c.Respond(t.Context(), *req, func(d model.Delta) {
		if streamed += d.Text; d.Retry != "" {
			streamed = ""
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	if streamed != reply.Text {
		t.Errorf("streamed %q of %q", streamed, reply.Text)
	}
	var saved model.Message // as a resumed conversation has it
	if err := rawjson.Decode(rawjson.Of(reply.Message), &saved); err != nil {
		t.Fatal(err)
	}
	req.Messages = append(req.Messages, saved)
	for _, call := range reply.Calls {
		req.Messages = append(req.Messages, model.Message{Role: model.FromTool, CallID: call.ID, Text: "ran " + call.Name, Images: images})
	}
	return reply
}

func awkwardTools() []model.Tool {
	return []model.Tool{
		{Name: "root_one_of", Schema: rawjson.Value(`{"oneOf":[{"properties":{"a":{"type":"array"}}},{"properties":{"b":true}}]}`)},
		{Name: "bare", Schema: rawjson.Value(`{"type":"object"}`)},
		{Name: "天气.get", Schema: rawjson.Value(`{"type":"object","properties":{"城市":{"$ref":"#/$defs/gone"}}}`)},
	}
}

func TestCallsAndReasoningRoundTrip(t *testing.T) {
	const args = `{"a":["汉😀\n\"",9007199254740993]}`
	run := func(t *testing.T, api, name string) {
		mock := modeltest.Start(t, "expect Why?\nholds Be brief.\ntools 3\nsay 让我看看 😀\ncall root_one_of "+args+"\ncall bare {}\n\nexpect ran bare\nsay Because.")
		e := endpoint(mock, api)
		e.Name = name
		c, req := model.New(e), question(awkwardTools()...)
		first := step(t, c, &req)
		if len(first.Calls) != 2 || first.Calls[0].Arguments != args || first.Calls[1].Arguments != "{}" || first.Text != "让我看看 😀" {
			t.Errorf("the first reply is %+v", first.Message)
		}
		if want := (model.Usage{Input: len(mock.Requests()[0].Body) / 4, Cached: 10, Output: 20}); first.Usage != want {
			t.Errorf("usage is %+v, want %+v", first.Usage, want)
		}
		if last := step(t, c, &req); last.Text != "Because." || last.Stop != model.Finished {
			t.Errorf("the last reply is %+v", last)
		}
		before, after := mock.Requests()[0].Body, mock.Requests()[1].Body
		if !strings.HasPrefix(string(after), strings.TrimSuffix(string(before), "]}")) {
			t.Errorf("the prompt's prefix changed:\n%s\n%s", before, after)
		}
	}
	t.Run("gemini", func(t *testing.T) { run(t, model.OpenAIChat, modeltest.Gemini) })
	eachAPI(t, func(t *testing.T, api string) { run(t, api, modeltest.Model) })
}

func TestCallsComeBackInTheToolsOwnTerms(t *testing.T) {
	tool := awkwardTools()[2]
	offered := model.Endpoint{API: model.Anthropic}.Dialect().Rewrite(tool.Name, tool.Schema)
	argument := rawjson.AsObject(offered.Schema).Object("properties")[0].Name
	mock := modeltest.Start(t, fmt.Sprintf("call %s {%q:1}", offered.Name, argument))
	req := question(tool)
	if call := step(t, model.New(endpoint(mock, model.Anthropic)), &req).Calls[0]; call.Name != tool.Name || call.Arguments != `{"城市":1}` {
		t.Errorf("the call is %+v", call)
	}
}

func TestMockRefusesWhatProvidersRefuse(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		for want, spoil := range map[string]func(m []model.Message) []model.Message{
			"without its reasoning": func(m []model.Message) []model.Message { m[1].Native = nil; return m },
			"no call found":         func(m []model.Message) []model.Message { m[2].CallID = "other"; return m },
			"have no result":        func(m []model.Message) []model.Message { return append(m[:2], m[0]) },
		} {
			mock, _ := modeltest.New("call bare {}")
			c, req := model.New(endpoint(mock, api)), question()
			step(t, c, &req)
			req.Messages = spoil(req.Messages)
			_, err := c.Respond(t.Context(), req, nil)
			if closed := mock.Close(); err == nil || closed == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v and %v, want %q", err, closed, want)
			}
		}
	})
}

func TestAnotherModelTakesOver(t *testing.T) {
	mock := modeltest.Start(t, strings.Repeat("say Looking.\ncall bare {}\n\n", 6))
	req := question(awkwardTools()...)
	req.Messages = append(req.Messages,
		model.Message{Role: model.FromModel, Calls: []model.Call{{ID: "functions.天气:0", Name: "天气.get", Arguments: "{"}}},
		model.Message{Role: model.FromTool, CallID: "functions.天气:0", Text: "no", Failed: true})
	for _, api := range slices.Repeat(modeltest.APIs(), 2) {
		step(t, model.New(endpoint(mock, api)), &req)
	}
}

func TestVoidedReasoningIsDropped(t *testing.T) {
	mock := modeltest.Start(t, "call bare {}\n\ntools 3\ncall bare {}\n\nsay Done.")
	c, req := model.New(endpoint(mock, model.Anthropic)), question(awkwardTools()[1])
	step(t, c, &req)
	req.Tools = awkwardTools()
	step(t, c, &req)
	step(t, c, &req)
}

func TestImages(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		for name, check := range map[string]string{modeltest.Model: "images 2", modeltest.Blind: "images 0\nexpect 1 image left out"} {
			e := endpoint(modeltest.Start(t, "call a {}\ncall b {}\n\nsay Seen.\n"+check), api)
			e.Name = name
			c, req := model.New(e), question()
			step(t, c, &req, model.Image{MIMEType: "image/png", Base64: "AAAA"})
			step(t, c, &req)
		}
	})
}

func TestTruncatedReplies(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		mock := modeltest.Start(t, "call a {}\ncall b {\"text\":\"long\"}\ntruncate\n\ntruncate\n\nsay Done.")
		c, req := model.New(endpoint(mock, api)), question()
		if r := step(t, c, &req); r.Stop != model.Truncated || r.Calls[0].Cut || !r.Calls[1].Cut {
			t.Errorf("the reply is %+v", r)
		}
		step(t, c, &req) // nothing but reasoning
		req.Messages = append(req.Messages, model.Message{Role: model.FromUser, Text: "Go on."})
		step(t, c, &req)
	})
}

func TestPassingFaultsAreRetried(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		mock := modeltest.Start(t, "fail rate\n\nfail overloaded\n\nsay Hal\ncall a {}\nfail cut\n\nfail error\n\nsay Whole.")
		var retries []string
		reply, err := model.New(endpoint(mock, api)).Respond(t.Context(), question(), func(d model.Delta) {
			if d.Retry != "" {
				retries = append(retries, d.Retry)
			}
		})
		if err != nil || reply.Text != "Whole." || len(reply.Calls) > 0 {
			t.Fatalf("got %+v, %v", reply, err)
		}
		if len(retries) != 4 || !strings.Contains(retries[0], "a wait of 50ms") {
			t.Errorf("the retries were %q", retries)
		}
	})
}

func TestEachFaultHasItsMessage(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	eachAPI(t, func(t *testing.T, api string) {
		for _, c := range []struct {
			script string
			change func(*model.Endpoint)
			kind   model.Kind
			want   string
		}{
			{"", func(e *model.Endpoint) { e.Key = "sk-wrong-key" }, model.BadKey, "Check MOCK_KEY"},
			{"", func(e *model.Endpoint) { e.Key = "" }, model.BadKey, "none was sent"},
			{"", func(e *model.Endpoint) { e.Name = "gpt-0" }, model.UnknownModel, "Use one that it has: mock, mock-blind"},
			{"", func(e *model.Endpoint) { e.BaseURL += "/api" }, model.WrongEndpoint, "does not serve /"},
			{"", func(e *model.Endpoint) { e.BaseURL = closed.URL }, model.Unreachable, "Start its server"},
			{"fail whole", nil, model.NoStream, "in one piece"},
			{"fail cut\n\nfail cut", nil, model.CutStream, "cut before the reply ended"},
			{"fail context", nil, model.ContextFull, "does not fit"},
			{"fail quota", nil, model.NoCredit, "no credit"},
			{"fail long-rate", nil, model.RateLimited, "a wait of 1h"},
			{"fail overloaded\n\nfail overloaded", nil, model.Unavailable, "Try again later"},
		} {
			e := endpoint(modeltest.Start(t, c.script), api)
			if c.change != nil {
				c.change(&e)
			}
			client := model.New(e)
			client.Retries = 1
			_, err := client.Respond(t.Context(), question(), nil)
			fault, ok := errors.AsType[*model.Error](err)
			if !ok || fault.Kind != c.kind || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "sk-") {
				t.Errorf("got %v, want %q", err, c.want)
			}
		}
	})
}

func TestCancelEndsAStalledStream(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c := model.New(endpoint(modeltest.Start(t, "say Hm\nfail hang"), api))
		if _, err := c.Respond(ctx, question(), func(model.Delta) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestKeyDoesNotFollowARedirect(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
		defer other.Close()
		first := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
		defer first.Close()
		_, err := model.New(model.Endpoint{API: api, Name: "m", BaseURL: first.URL, Key: "secret"}).Respond(t.Context(), question(), nil)
		if fault, ok := errors.AsType[*model.Error](err); !ok || fault.Kind != model.WrongEndpoint {
			t.Errorf("got %v", err)
		}
	})
}

// PATCHBAY_TEST_TOOLS names a tools/list result with real servers' tools.
func TestRealToolsAreAccepted(t *testing.T) {
	file := os.Getenv("PATCHBAY_TEST_TOOLS")
	if file == "" {
		t.Skip("PATCHBAY_TEST_TOOLS is not set")
	}
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var tools []model.Tool
	for _, encoded := range rawjson.AsArray(rawjson.AsObject(data).Get("tools")) {
		tool := rawjson.AsObject(encoded)
		tools = append(tools, model.Tool{Name: tool.Text("name"), Description: tool.Text("description"), Schema: tool.Get("inputSchema")})
	}
	if len(tools) == 0 {
		t.Fatal("the file has no tools")
	}
	for _, target := range [][2]string{
		{model.OpenAIChat, modeltest.Model}, {model.OpenAIChat, modeltest.Gemini}, {model.OpenAIResponses, modeltest.Model}, {model.Anthropic, modeltest.Model},
	} {
		for batch := range slices.Chunk(tools, 128) {
			e := endpoint(modeltest.Start(t, fmt.Sprintf("tools %d\nsay Fine.", len(batch))), target[0])
			e.Name = target[1]
			req := question(batch...)
			step(t, model.New(e), &req)
		}
	}
	t.Logf("%d tools", len(tools))
}
