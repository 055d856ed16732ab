package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/conversation"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/model/modeltest"
	"github.com/patchbay/patchbay/internal/paging"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// A rig is an agent with a scripted model, and a server "s" whose tools "read" and "write" both run one function.
type rig struct {
	*Agent
	t    *testing.T
	mock *modeltest.Server
}

func newRig(t *testing.T, api, script string, run func(context.Context) string) *rig {
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	for _, name := range []string{"read", "write"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: rawjson.Value(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "read"}},
			func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: run(ctx)}}}, nil
			})
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)

	home := config.HomeAt(t.TempDir())
	must(t, os.WriteFile(home.Config, fmt.Appendf(nil, "[mcp_servers.s]\nurl = %q\n", web.URL), 0o600))
	g, err := gateway.Open(gateway.Options{Source: config.Source{File: home.Config}, Home: home})
	must(t, err)
	t.Cleanup(func() { _ = g.Close() })

	mock := modeltest.Start(t, script)
	endpoint, err := model.Resolve(mock.Config(api), model.Choice{}, func(string) string { return "" })
	must(t, err)
	return &rig{t: t, mock: mock, Agent: &Agent{
		Model: model.New(endpoint), Gateway: g, Archive: &conversation.Archive{Store: g.Store()}, Show: func(Event) {},
		Caller: &call.Caller{Stance: call.Confirmed, Session: call.NewSession(t.Context()), Patience: time.Minute},
	}}
}

func (r *rig) ask(question string) {
	r.t.Helper()
	must(r.t, r.Ask(r.t.Context(), Question{Text: question}))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onEachAPI(t *testing.T, test func(t *testing.T, api string)) {
	for _, api := range modeltest.APIs() {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			test(t, api)
		})
	}
}

func returns(s string) func(context.Context) string { return func(context.Context) string { return s } }

// No call returns until all eight have begun.
func TestReadsRunAtOnce(t *testing.T) {
	var begun atomic.Int32
	all := make(chan struct{})
	newRig(t, model.OpenAIChat, strings.Repeat("call s_read {}\n", 8)+"\nlacks Error\nexpect met\nsay Done.", func(ctx context.Context) string {
		if begun.Add(1) == 8 {
			close(all)
		}
		select {
		case <-all:
		case <-ctx.Done():
		}
		return "met"
	}).ask("Go")
}

func TestAWriteRunsAlone(t *testing.T) {
	r := newRig(t, model.OpenAIChat, "call s_read {}\ncall s_write {}\ncall s_write {}\ncall s_read {}\n\nsay Done.", returns("ok"))
	var got []string
	r.Show = func(e Event) {
		if e.Type == Call || e.Type == Result {
			got = append(got, string(e.Type))
		}
	}
	r.ask("Go")
	if want := slices.Repeat([]string{"call", "result"}, 4); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCancelKeepsTheConversation(t *testing.T) {
	onEachAPI(t, func(t *testing.T, api string) {
		var calls atomic.Int32
		during, cancelCall := context.WithCancel(t.Context())
		r := newRig(t, api, `
			call s_write {}
			call s_write {}

			expect may or may not have taken effect
			expect was not run: the user cancelled
			say Half of it
			fail hang

			holds First
			holds Hal
			say Done.`, func(ctx context.Context) string {
			calls.Add(1)
			cancelCall()
			<-ctx.Done()
			return ""
		})
		if err := r.Ask(during, Question{Text: "First"}); !errors.Is(err, context.Canceled) || calls.Load() != 1 {
			t.Fatalf("got %v after %d calls", err, calls.Load())
		}
		during, cancelStream := context.WithCancel(t.Context())
		defer cancelStream()
		r.Show = func(e Event) {
			if e.Type == Text {
				cancelStream()
			}
		}
		if err := r.Ask(during, Question{Text: "Second"}); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		r.ask("Third")
	})
}

func TestCtrlCAtAConfirmationEndsTheQuestion(t *testing.T) {
	r := newRig(t, model.OpenAIChat, "call s_write {}\ncall s_write {}\n\nexpect the user said no\nsay Fine.", func(context.Context) string {
		t.Error("the call ran")
		return ""
	})
	asked := 0
	r.Caller.Stance = call.AskWrites
	r.Elicit = func(rawjson.Object) (rawjson.Object, error) {
		asked++
		return nil, context.Canceled
	}
	if err := r.Ask(t.Context(), Question{Text: "Go"}); !errors.Is(err, context.Canceled) || asked != 1 {
		t.Fatalf("got %v after %d questions", err, asked)
	}
	r.ask("Never mind")
}

// What is in the store while a call runs is what a crash would leave.
func TestACrashRunsNoCallTwice(t *testing.T) {
	onEachAPI(t, func(t *testing.T, api string) {
		var r *rig
		left := make(chan *conversation.Conversation, 1)
		r = newRig(t, api, "call s_write {}\n\nsay Done.\n\nexpect may or may not have run\nsay I will check.", func(ctx context.Context) string {
			c, _ := r.Archive.Load(ctx, "")
			select {
			case left <- c:
			default:
				t.Error("the call ran twice")
			}
			return "written"
		})
		r.ask("Go")
		r.Resume(<-left)
		left <- nil
		r.ask("Did it work?")
	})
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	onEachAPI(t, func(t *testing.T, api string) {
		r := newRig(t, api, "call s_read {}\n\nsay One.\n\ncall s_read {}\n\nsay Two.", returns("ok"))
		r.ask("First")
		saved, err := r.Archive.Load(t.Context(), "")
		must(t, err)
		r.Resume(saved)
		r.ask("Second")

		// Anthropic's mark of where to cache moves, and is no part of the prompt.
		mark := regexp.MustCompile(`,"cache_control":\{[^}]*\}`)
		requests := r.mock.Requests()
		for i := 1; i < len(requests); i++ {
			now := rawjson.AsObject(mark.ReplaceAll(requests[i].Body, nil))
			for _, before := range rawjson.AsObject(mark.ReplaceAll(requests[i-1].Body, nil)) {
				if !strings.HasPrefix(string(now.Get(before.Name)), strings.TrimSuffix(string(before.Value), "]")) {
					t.Errorf("request %d changes %s from\n%s to\n%s", i+1, before.Name, before.Value, now.Get(before.Name))
				}
			}
		}
	})
}

func TestAShrunkenResultCanBeRead(t *testing.T) {
	long := strings.Repeat("filler\n", 1000) + "the needle\n"
	r := newRig(t, model.OpenAIChat, "call s_read {}\n\nsay Read.\n\nfail context\n\nlacks needle\nsay Done.", returns(long))
	r.ask("First")
	r.ask("Second")
	requests := r.mock.Requests()
	ref := regexp.MustCompile(`ref \\"(\w+)`).FindSubmatch(requests[len(requests)-1].Body)
	if ref == nil {
		t.Fatal("the model got no reference")
	}
	result, err := r.Gateway.Handle(t.Context(), call.Tool(r.Caller, call.MoreTool, rawjson.Of(paging.MoreArgs{Ref: string(ref[1]), Find: "needle"})))
	if must(t, err); !strings.Contains(call.Text(result), "the needle") {
		t.Errorf("got %s", result.Value())
	}
	saved, err := r.Archive.Load(t.Context(), "")
	if must(t, err); saved.Entries[2].Message.Text != long {
		t.Error("the saved result is not whole")
	}
}

func TestBadInputIsRefusedBeforeTheModelIsAsked(t *testing.T) {
	r := newRig(t, model.OpenAIChat, "", returns(""))
	for input, want := range map[string]string{
		"PK\x03\x04\x00\x00":                  "application/zip",
		"GIF89a" + strings.Repeat("x", 4<<20): "Scale it down",
		strings.Repeat("x", MaxInput+1):       "over 8",
	} {
		if err := r.Ask(t.Context(), Question{Text: "Go", Input: []byte(input)}); call.KindOf(err) != call.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSplitArguments(t *testing.T) {
	for typed, want := range map[string]string{
		``:                            `{} `,
		`just words`:                  `{} just words`,
		`a=1 b=New York`:              `{"a":"1","b":"New York"} `,
		`lead a="x b=2" 城市=北京 c=`:     `{"a":"x b=2","城市":"北京","c":""} lead`,
		`url=http://x/?q=1 say="a" b`: `{"url":"http://x/?q=1","say":"\"a\" b"} `,
	} {
		if args, loose := splitArguments(typed); string(args.Value())+" "+loose != want {
			t.Errorf("%s gives %s and %q, want %s", typed, args.Value(), loose, want)
		}
	}
}

func FuzzSplitArguments(f *testing.F) {
	f.Add(`lead a="x b=2" 城市=北京 c= c="`)
	f.Fuzz(func(t *testing.T, typed string) {
		if args, loose := splitArguments(typed); !args.Value().IsValid() || !strings.Contains(typed, loose) {
			t.Errorf("got %s and %q", args.Value(), loose)
		}
	})
}
