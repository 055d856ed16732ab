package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const allCapabilities = `{"elicitation":{},"sampling":{},"roots":{}}`

// statelessParams adds to members the _meta of revision 2026-07-28.
func statelessParams(members string) string {
	return `{` + members + `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":` + allCapabilities + `}}`
}

func TestAnOlderServersQuestionsReachAnOlderClient(t *testing.T) {
	onBothTransports(t, oneFixture, allCapabilities, func(t *testing.T, _ *site, c *client) {
		for _, method := range []string{"elicitation/create", "sampling/createMessage", "roots/list"} {
			response := c.send("tools/call", toolCall("f_ask", `{"text":"`+method+`"}`))
			c.answer(method, `{"answer":9007199254740993}`)
			matches(t, textOf(response()), `^{"answer":9007199254740993}$`)
		}
	})
}

func TestAQuestionThatTheClientCannotTakeIsRefused(t *testing.T) {
	onBothTransports(t, oneFixture, `{}`, func(t *testing.T, _ *site, c *client) {
		matches(t, c.call("f_ask", `{"text":"sampling/createMessage"}`), `does not support sampling`)
	})
}

func TestAnOlderServersQuestionIsParkedForAStatelessClient(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	c, _ := s.stdio(`{}`)
	ask := `"name":"f_ask","arguments":{"text":"elicitation/create"}`
	state := regexp.MustCompile(`"requestState":"\w+"`).FindString(c.request("tools/call", statelessParams(ask)))
	again := statelessParams(ask + "," + state + `,"inputResponses":{"question":{"action":"accept"}}`)
	matches(t, textOf(c.request("tools/call", again)), `^{"action":"accept"}$`)
	matches(t, c.request("tools/call", again), `used already`)
	if n := strings.Count(s.read("journal"), `"name":"ask"`); n != 1 {
		t.Errorf("the server was called %d times", n)
	}
}

func TestAStatelessServersQuestionsReachAnOlderClient(t *testing.T) {
	config := fmt.Sprintf("[mcp_servers.e]\ncommand = %q\nprefix = \"\"\nprotocol = %q", everythingServer(t), stateless)
	onBothTransports(t, config, allCapabilities, func(t *testing.T, _ *site, c *client) {
		response := c.send("tools/call", toolCall("test_input_required_result_elicitation", `{}`))
		c.answer("elicitation/create", `{"action":"accept","content":{"name":"汉"}}`)
		matches(t, response(), `^{"jsonrpc":"2.0","id":\d,"result":{"content":.*汉[^}]*}\]}}$`)

		response = c.send("tools/call", toolCall("test_input_required_result_sampling", `{}`))
		c.answer("sampling/createMessage", `{"role":"assistant","model":"m","content":{"type":"text","text":"sampled"}}`)
		matches(t, textOf(response()), `sampled`)
	})
}

func TestCancellationReachesTheServer(t *testing.T) {
	onBothTransports(t, oneFixture, `{}`, func(t *testing.T, s *site, c *client) {
		c.send("tools/call", `{"name":"f_sleep","arguments":{"n":600000},"_meta":{"progressToken":"p"}}`)
		c.await(`notifications/progress.*"progressToken":"p"`)
		c.write(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, c.lastID))
		eventually(t, "the server is told", func() bool { return strings.Contains(s.read("journal"), "notifications/cancelled") })
		eventually(t, "it is recorded as cancelled", func() bool { return strings.Contains(s.run("log", "--outcome", "cancelled"), "f_sleep") })
		matches(t, c.call("f_echo", `{"n":1}`), `"n":1`)
	})
}

func TestNotificationsAreRelayed(t *testing.T) {
	onBothTransports(t, oneFixture, `{}`, func(t *testing.T, s *site, c *client) {
		c.call("f_tell", `{"text":"notifications/message"}`)
		c.await(`notifications/message.*told`)
		matches(t, c.request("resources/subscribe", `{"uri":"fixture://note"}`), `"result"`)
		c.call("f_tell", `{"text":"notifications/resources/updated"}`)
		c.await(`resources/updated.*fixture://note`)

		// A subscription outlives a crash and an edit, and ends when it is given up.
		c.call("f_crash", `{}`)
		eventually(t, "it is renewed", func() bool { return strings.Count(s.read("journal"), "resources/subscribe") == 2 })
		s.write("config.toml", oneFixture+`args = ["-page", "5"]`)
		eventually(t, "an edited server has it", func() bool { return strings.Count(s.read("journal"), "resources/subscribe") == 3 })
		c.request("resources/unsubscribe", `{"uri":"fixture://note"}`)
		eventually(t, "it is ended", func() bool { return strings.Contains(s.read("journal"), "resources/unsubscribe") })
	})
}

func TestListen(t *testing.T) {
	t.Parallel()
	c, _ := newSite(t, oneFixture).stdio(`{}`)
	c.send("subscriptions/listen", statelessParams(`"notifications":{"resourceSubscriptions":["fixture://note"]}`))
	tag := fmt.Sprintf(`subscriptionId":%d`, c.lastID)
	c.await(`acknowledged.*"resourceSubscriptions":\["fixture://note"\].*` + tag)
	c.call("f_tell", `{"text":"notifications/resources/updated"}`)
	c.await(`resources/updated.*` + tag)
}

func TestAChangedListIsReadAndAnnounced(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture+`args = ["-tools", "${SITE}/tools.json"]`)
	s.write("tools.json", `[{"name":"tell"}]`)
	c, _ := s.stdio(`{}`)
	c.call("f_tell", `{"text":"x"}`)
	s.write("tools.json", `[{"name":"tell"},{"name":"new"}]`)
	c.call("f_tell", `{"text":"notifications/tools/list_changed"}`)
	c.await(`tools/list_changed`)
	eventually(t, "it is listed", func() bool { return strings.Contains(c.request("tools/list", `{}`), "f_new") })
}

func TestALateServerIsAnnounced(t *testing.T) {
	t.Parallel()
	c, _ := newSite(t, oneFixture+"[mcp_servers.late]\ncommand = \"fixture\"\nargs = [\"-delay\", \"5s\"]").stdio(`{}`)
	for !strings.Contains(c.request("tools/list", `{}`), "late_echo") {
		c.await(`tools/list_changed`)
	}
}

func TestTwentyMegabytesArrive(t *testing.T) {
	onBothTransports(t, "page_chars = 0"+oneFixture, `{}`, func(t *testing.T, _ *site, c *client) {
		if text := c.call("f_lines", `{"n":1300000}`); len(text) < 19e6 || !strings.HasSuffix(text, "line 1300000 汉") {
			t.Errorf("got %d bytes, which end in %q", len(text), text[max(0, len(text)-200):])
		}
	})
}
