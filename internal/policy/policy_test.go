package policy

import (
	"context"
	"math/rand/v2"
	"path"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/tool"
)

// guard returns a function that says what becomes of a call under the rules: "runs", "asks" or the kind of its error.
func guard(t *testing.T, rules string) func(caller call.Caller, class tool.Class, args string) string {
	cfg, err := config.Parse("config.toml", []byte(rules))
	if err != nil {
		t.Fatal(err)
	}
	p, input := New(cfg), schema.Compile(rawjson.Value(`{"type":"object","properties":{"force":{"type":"boolean"},"paths":{"type":"array"}}}`))
	return func(caller call.Caller, class tool.Class, args string) (fate string) {
		server := call.HandlerFunc(func(_ context.Context, req *call.Request) (call.Result, error) {
			fate += map[bool]string{false: "runs", true: "asks"}[req.Trail.Confirm]
			return nil, nil
		})
		req := call.Tool(&caller, "s_tool", rawjson.Value(args))
		req.Target = &call.Target{Name: "s_tool", Server: new(config.Server), Class: class, Schema: func() *schema.Schema { return input }}
		if _, err := call.Chain(server, Validate, p.Authorize, p.Limit).Handle(t.Context(), req); err != nil {
			fate += call.KindOf(err).String()
		}
		return fate
	}
}

func TestDefaults(t *testing.T) {
	try := guard(t, "")
	for stance, want := range map[call.Stance]string{call.AskWrites: "runs asks asks", call.AskDestructive: "runs runs asks", call.HostAsks: "runs runs runs"} {
		caller := call.Caller{Stance: stance}
		if got := try(caller, tool.Read, `{}`) + " " + try(caller, tool.Write, `{}`) + " " + try(caller, tool.Destructive, `{}`); got != want {
			t.Errorf("stance %d: got %s, want %s", stance, got, want)
		}
	}
}

func TestRules(t *testing.T) {
	try := guard(t, `rules = [
		{ tools = "*", when = { force = "true" }, action = "deny" },
		{ tools = "*", when = { limit = "100" }, action = "deny" },
		{ tools = "*", when = { "options.owner" = "acme" }, action = "deny" },
		{ tools = "*", when = { paths = "/tmp/**" }, action = "allow" },
		{ tools = "*", when = { sql = "SELECT *" }, action = "allow" },
	]`)
	for args, want := range map[string]string{
		`{"force":"true"}`:                 "denied",
		`{"Force":true}`:                   "denied",
		`{"force":false,"force":true}`:     "invalid",
		`{"limit":1e2}`:                    "denied",
		`{"options":{"owner":"ACME"}}`:     "denied",
		`{"paths":["/tmp/a","/tmp/b/c"]}`:  "runs",
		`{"paths":["/tmp/a","/etc/b"]}`:    "asks",
		`{"paths":["/tmp/../etc/b"]}`:      "asks",
		`{"paths":[]}`:                     "asks",
		`{"sql":"SELECT 1"}`:               "runs",
		`{"sql":"DROP t --/../SELECT 1"}`:  "asks",
		`{"text":"[masked by patchbay]."}`: "denied",
	} {
		if got := try(call.Caller{}, tool.Destructive, args); got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestADeniedCallNeverReachesTheServer(t *testing.T) {
	try, random := guard(t, `rules = [{ tools = "*", when = { path = "/srv/keys/**" }, action = "deny" }]`), rand.New(rand.NewPCG(3, 4))
	segments, denied := []string{"srv", "keys", "keys", "..", ".", "", "a", "KEYS"}, 0
	for range 5000 {
		spelt := "/srv"
		for range random.IntN(6) {
			spelt += "/" + segments[random.IntN(len(segments))]
		}
		fate := try(call.Caller{Stance: call.Stance(random.IntN(4))}, tool.Read, `{"path":"`+spelt+`"}`)
		if strings.HasPrefix(strings.ToLower(path.Clean(spelt))+"/", "/srv/keys/") {
			if denied++; fate != "denied" {
				t.Fatalf("%s: %s", spelt, fate)
			}
		}
	}
	if denied < 100 {
		t.Errorf("only %d paths were inside the folder", denied)
	}
}

func TestEachUserHasTheirOwnRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		try, got := guard(t, `rules = [{ tools = "s_*", rate = "2/min" }]`), ""
		for _, user := range []string{"a", "a", "a", "b", "wait", "a"} {
			if user == "wait" {
				time.Sleep(time.Minute)
			} else {
				got += try(call.Caller{Identity: tool.Identity{User: user}}, tool.Read, `{}`) + " "
			}
		}
		if want := "runs runs denied runs runs "; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
