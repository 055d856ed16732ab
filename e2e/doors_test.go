package e2e

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/model/modeltest"
)

const guarded = `
[mcp_servers.f]
command = "fixture"
env = { JOURNAL = "${SITE}/journal", API_TOKEN = "tok-0123456789" }

[[rules]]
tools = "f_pid"
action = "deny"

[[rules]]
tools = "f_*"
when = { text = "/etc/**" }
action = "deny"

[[rules]]
tools = "f_echo"
when = { text = "careful*" }
action = "confirm"

[[rules]]
tools = "f_write"
action = "allow"

[[rules]]
tools = "f_count"
rate = "1/h"
`

// doorCases give the same answer at every door. arrives says whether the server gets the call.
var doorCases = []struct {
	tool, args, want string
	arrives          bool
}{
	{"f_echo", `{"text":"007"}`, `{"text":"007"}`, true},
	{"f_echo", `{"n":"12","on":"true","tags":"[\"a\"]","text":null}`, `{"n":12,"on":true,"tags":\["a"\]}`, true},
	{"f_lines", `{}`, `(?s)"?n"? .*valid call`, false},
	{"f_echo", `{"n":"many"}`, `integer`, false},
	{"f_echo", `{"dry_rum":true}`, `dry_rum`, false},
	{"f_ehco", `{}`, `Did you mean f_echo`, false},
	{"f_pid", `{}`, `denied by rule 1`, false},
	{"f_pie", `{}`, `no tool "f_pie"\. +.patchbay tools`, false},
	{"f_echo", `{"text":"/tmp/../etc/passwd"}`, `denied with these arguments by rule 2`, false},
	{"f_echo", `{"text":"careful now"}`, `confirmation, because rule 3`, false},
	{"f_env", `{}`, `API_TOKEN=\[masked by patchbay\]`, true},
	{"f_write", `{"text":"saved"}`, `saved|runs only read tools`, true},
	{"f_write", `{"text":"[masked by patchbay]"}`, `stands for a secret`, false},
	{"f_destroy", `{"confirm":true,"approved":"yes"}`, `confirmation, because it is a destructive call|runs only read tools`, false},
}

func TestEveryDoorDecidesAlike(t *testing.T) {
	t.Parallel()
	type door = func(tool, args string) string
	for name, open := range map[string]func(*site) door{
		"cli": func(s *site) door {
			return func(tool, args string) string {
				out, _ := s.try("call", tool, "--args", args)
				return out
			}
		},
		"stdio": func(s *site) door {
			c, _ := s.stdio(`{}`)
			return c.call
		},
		"http": func(s *site) door {
			url, _ := s.serveHTTP("--no-auth")
			return dial(s.t, url, `{}`).call
		},
		"batch": func(s *site) door {
			c, _ := s.stdio(`{}`)
			return func(tool, args string) string {
				return c.call("patchbay_batch", fmt.Sprintf(`{"calls":[{"tool":%q,"arguments":%s}]}`, tool, args))
			}
		},
		"agent": func(s *site) door { return s.throughAgent },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, guarded)
			call := open(s)
			for _, c := range doorCases {
				before := strings.Count(s.read("journal"), `"tools/call"`)
				got := call(c.tool, c.args)
				matches(t, got, c.want)
				arrived := strings.Count(s.read("journal"), `"tools/call"`) > before
				if want := c.arrives && (name != "batch" || c.tool != "f_write"); arrived != want {
					t.Errorf("%s %s reached the server: %t. The answer was %s", c.tool, c.args, arrived, got)
				}
			}
			eventually(t, "every call is recorded", func() bool { return strings.Count(s.run("log", "--json"), `"tool":"f_`) == len(doorCases) })
			s.assertNotStored("tok-0123456789")
		})
	}
}

// throughAgent has a scripted model make one call, and returns what the model is told.
func (s *site) throughAgent(tool, args string) string {
	model := modeltest.Start(s.t, fmt.Sprintf("call %s %s\n\necho", tool, args))
	s.write("config.toml", guarded+fmt.Sprintf("[model]\nname = %q\nbase_url = %q\napi_key = %q", modeltest.Model, model.URL, modeltest.Key))
	told, _ := s.command("ask", "Go on.").Output()
	return string(told)
}

func TestConfirmationByElicitation(t *testing.T) {
	onBothTransports(t, oneFixture, `{"elicitation":{}}`, func(t *testing.T, s *site, c *client) {
		destroy := func(answer string) string {
			response := c.send("tools/call", toolCall("f_destroy", `{"table":"orders"}`))
			matches(t, c.answer("elicitation/create", answer), `f_destroy.*orders.*"once","session","always","no"`)
			return textOf(response())
		}
		pick := func(choice string) string { return `{"action":"accept","content":{"approve":"` + choice + `"}}` }
		matches(t, destroy(pick("no")), `said no`)
		matches(t, destroy(`{"action":"decline"}`), `said no`)
		matches(t, destroy(`{"action":"cancel"}`), `patchbay approve`)
		if strings.Contains(s.read("journal"), "tools/call") {
			t.Fatal("it ran unconfirmed")
		}
		matches(t, destroy(pick("once")), `^{"table"`)
		matches(t, destroy(pick("session")), `^{"table"`)
		matches(t, c.call("f_destroy", `{"n":2}`), `^{"n":2}`)

		c, _ = s.stdio(`{"elicitation":{}}`)
		matches(t, destroy(pick("always")), `^{"table"`)
		matches(t, s.run("call", "f_destroy", "n=3"), `^{"n":3}`)
	})
}

func TestAParkedCallRunsOnceAfterApproval(t *testing.T) {
	onBothTransports(t, oneFixture, `{}`, func(t *testing.T, s *site, c *client) {
		id := find(t, c.call("f_destroy", `{"a":1,"b":2}`), `patchbay approve (\w+)`)
		matches(t, s.run("approve"), id+`.*f_destroy {"a":1,"b":2}`)
		out, code := s.try("approve", id)
		matches(t, fmt.Sprint(code, " ", out), `^4 .*no terminal`)
		s.run("approve", id, "--yes")
		matches(t, c.call("f_destroy", `{"a":1,"b":3}`), `was not run`)
		matches(t, c.call("f_destroy", `{"b":2, "a":1}`), `^{"b":2, ?"a":1}$`)
		s.run("approve", find(t, c.call("f_destroy", `{"a":1,"b":2}`), `patchbay approve (\w+)`), "--deny")
		matches(t, c.call("f_destroy", `{"a":1,"b":2}`), `said no`)
	})
}

func TestAHostThatAsksIsNotAskedForTwice(t *testing.T) {
	t.Parallel()
	c, _ := newSite(t, guarded).stdio(`{}`, "--host", "codex")
	matches(t, c.call("f_destroy", `{}`), `^{}$`)
	matches(t, c.call("f_echo", `{"text":"careful"}`), `confirmation`)
	matches(t, c.call("f_count", `{}`), `^1$`)
	matches(t, c.call("f_count", `{}`), `^Error: .*rule 5`)
}

func TestResultsThatAreLongComeInPages(t *testing.T) {
	onBothTransports(t, "page_chars = 2000"+oneFixture, `{}`, func(t *testing.T, s *site, c *client) {
		page := c.call("f_lines", `{"n":1000}`)
		ref, lines := find(t, page, `"ref": ?"(\w+)"`), []string(nil)
		for {
			lines = append(lines, regexp.MustCompile(`(?m)^line \d+ 汉$`).FindAllString(page, -1)...)
			next := regexp.MustCompile(`"offset": ?(\d+)`).FindStringSubmatch(page)
			if next == nil {
				break
			}
			page = c.call("patchbay_more", fmt.Sprintf(`{"ref":%q,"offset":%s}`, ref, next[1]))
		}
		if got, whole := strings.Join(lines, "\n"), s.run("call", "f_lines", "n=1000"); got != whole || len(lines) != 1000 {
			t.Errorf("the pages have %d lines, and differ from the whole", len(lines))
		}
		matches(t, s.run("call", "patchbay_more", "ref="+ref, "find=LINE 777"), `line 777 汉`)
	})
}

func TestEveryWriteThatReachedAServerIsRecordedDespiteSIGKILL(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	for round := range 3 {
		c, gateway := s.stdio(`{}`)
		for i := range 900 {
			c.send("tools/call", toolCall("f_write", fmt.Sprintf(`{"serial":%d}`, round*1000+i)))
		}
		c.await(`serial`)
		gateway.kill()
	}
	recorded := map[string]bool{}
	for _, m := range regexp.MustCompile(`serial\\":(\d+)`).FindAllStringSubmatch(s.run("log", "--json", "--limit", "0"), -1) {
		recorded[m[1]] = true
	}
	arrived := regexp.MustCompile(`"serial":(\d+)}`).FindAllStringSubmatch(s.read("journal"), -1)
	matches(t, strconv.Itoa(len(arrived)), `^[1-9]`)
	for _, m := range arrived {
		if !recorded[m[1]] {
			t.Fatalf("call %s reached the server, and is not in the record", m[1])
		}
	}
}
