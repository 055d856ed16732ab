package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/patchbay/patchbay/internal/model/modeltest"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// listedTools is a fixture that has the tools in tools.json.
const listedTools = "[mcp_servers.f]\ncommand = 'fixture'\nargs = ['-page', '0', '-tools', '${SITE}/tools.json']\nenv = { JOURNAL = '${SITE}/journal' }\n"

func (s *site) consolePage() *page {
	testpeer.Program(s.t, "chromium")
	return openPage(s.t, s.console())
}

func TestConsoleCallsAndRecords(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture+"[[rules]]\ntools = 'f_pid'\naction = 'deny'\n[[rules]]\ntools = 'f_echo'\naction = 'allow'\n")
	p := s.consolePage()
	p.shows("main", "No calls yet")

	// By the keyboard alone.
	p.press("4")
	p.shows(".rows", "f_lines")
	p.press("/numbered")
	p.shows(".rows", `^f_lines Returns n numbered lines\.$`)
	p.press(kb.ArrowDown + kb.Enter)
	p.await(`document.activeElement.name`, `^n$`)
	p.press("2" + kb.Enter)
	p.shows(".exchange", `^ok .*line 1 汉 line 2 汉`)
	p.click("button", "Raw")
	p.shows(".exchange", `Request .*"method": "tools/call".*"n": 2 .*Reply .*"result"`)

	// The list has that call, and then those of other processes as they are made.
	p.click("nav a", "Calls")
	p.shows(".rows", `ok f_lines {"n":2} console`)
	s.run("call", "f_echo", "--args", `{"n":"9007199254740993","text":"a\r\nb"}`)
	s.try("call", "f_lines", "n=many")
	p.shows(".rows", `invalid f_lines .* ok f_echo .* ok f_lines`)
	p.click(".row", "f_echo")
	p.shows(".pane", `allowed by rule 2 .*in Patchbay .*in the server .*as given { "n": "9007199254740993".*After repair { "n": 9007199254740993`)
	p.click("button", "Run again")
	p.shows(".exchange", `^ok .*"text": "a\\r\\nb", "n": 9007199254740993`)

	p.visit("#calls")
	p.enter("select[name=outcome]", "Failed")
	p.shows(".rows", `^\S+ invalid f_lines \S+ cli [\d.]+ m?s$`)
	p.enter("input[name=tool]", "f_e*"+kb.Enter)
	p.shows("main", "No call matches")
	p.visit("#charts")
	p.shows("main", `Calls 4 Failed 25.0% Tools 2 .*f_echo 2 – .*f_lines 2 1 failed`)

	p.visit("#try?kind=resources")
	p.click(".row", "{id}")
	p.enter("[name=id]", "a b"+kb.Enter)
	p.shows(".exchange", `text of fixture://items/a%20b`)
	p.visit("#try?kind=prompts&name=f_greet")
	p.enter("[name=who]", "Ada"+kb.Enter)
	p.shows(".exchange", `user greet {"who":"Ada"}`)

	p.visit("#try?name=f_raw")
	const pixel = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
	p.enter("[name=result]", `{"content":[{"type":"image","mimeType":"image/gif","data":"`+pixel+`"}],"structuredContent":{"x":1.10}}`+kb.Enter)
	p.await(`document.querySelector(".result img").naturalWidth`, `^1$`)
	p.shows(".result", `"x": 1\.10`)
	p.enter("[name=result]", `{"content":7}`+kb.Enter)
	p.shows(".result", `Look at its raw JSON`)

	p.visit("#try?name=f_sleep")
	p.click("button", "JSON")
	p.enter(".raw", `{"n":600000}`)
	p.click("button", "Run")
	p.shows(".notes", `^1`)
	p.click("button", "Cancel")
	eventually(t, "the server is told to stop", func() bool { return strings.Contains(s.read("journal"), "notifications/cancelled") })
}

func TestConsoleForms(t *testing.T) {
	t.Parallel()
	s := newSite(t, listedTools)
	s.write("tools.json", `[{"name":"order","inputSchema":{"type":"object","required":["note"],"$defs":{"Node":{"type":"object","properties":{
		"city":{"type":"string"},"next":{"$ref":"#/$defs/Node"}}}},"properties":{"note":{"type":"string"},"size":{"enum":["small","large"]},
		"gift":{"type":"boolean"},"count":{"anyOf":[{"type":"integer"},{"type":"null"}]},"tags":{"type":"array","items":{"type":"string"}},
		"to":{"$ref":"#/$defs/Node"},"extra":true}}}]`)
	p := s.consolePage()
	p.visit("#try?name=f_order")
	p.enter("[name=size]", "l")
	p.enter("[name=gift]", "f")
	p.enter("[name=city]", "it's $HOME")
	p.enter("[name=extra]", "[null]")
	p.click("button", "Add")
	p.press("007")
	p.enter("[name=count]", "three"+kb.Enter)
	p.shows(".problem", "count must be a number")
	p.enter("[name=count]", "9007199254740993"+kb.Enter)
	p.shows(".exchange", `^ok`)
	const sent = `{"note":"","size":"large","gift":false,"count":9007199254740993,"tags":["007"],"to":{"city":"it's $HOME"},"extra":[null]}`
	matches(t, s.read("journal"), regexp.QuoteMeta(sent))

	// A real shell makes the same call of the copied command.
	p.eval(`navigator.clipboard.writeText = async text => window.copied = text`)
	p.click("button", "Copy as command")
	shell := s.command()
	shell.Path, shell.Args = testpeer.Program(t, "bash"), []string{"bash", "-c", p.await(`window.copied`, `^patchbay call f_order`)}
	out, err := shell.Output()
	check(t, err)
	matches(t, string(out), `^`+regexp.QuoteMeta(sent))

	// JSON that the form has no place for is not lost to it.
	p.click("button", "JSON")
	p.enter(".raw", `{"note":"a","unnamed":1}`)
	p.click("button", "Form")
	p.shows(".toasts", "they stay JSON")

	for script, want := range map[string]string{
		`expand("a://{+path}/{id}{?q,absent,r}", {path: "x/y z", id: "x/y", q: "&", r: 1})`: `a://x/y%20z/x%2Fy?q=%26&r=1`,
		`shellCommand("prompts", "--yes", '{"a":"\\u001b\'"}', {config: "a b"})`:            `patchbay prompts --config 'a b' -- --yes $'a=\033\047'`,
	} {
		got := p.eval(`Promise.all([import("/web/template.js"), import("/web/shell.js")]).then(([{expand}, {shellCommand}]) => ` + script + `)`)
		matches(t, got, `^`+regexp.QuoteMeta(want)+`$`)
	}
}

func TestConsoleApprovesAndAnswers(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	p := s.consolePage()
	p.visit("#approvals")
	p.shows("main", "Nothing waits")
	host, _ := s.stdio(`{}`)
	const args = `{"n":9007199254740993,"text":"a\u202eb"}`
	matches(t, host.call("f_destroy", args), `patchbay approve`)
	p.shows("body", `Approvals 1 .*f_destroy .*destructive call.*"n": 9007199254740993, "text": "a\\u202eb"`)
	p.click("button", "Approve once")
	p.shows("main", "Nothing waits")
	matches(t, host.call("f_destroy", args), `^{"n":9007199254740993`)
	matches(t, host.call("f_destroy", args), `patchbay approve`)
	p.click("button", "Deny")
	p.shows("main", "Nothing waits")
	matches(t, host.call("f_destroy", args), `the user said no`)

	p.visit("#try?name=f_destroy")
	p.click("button", "Run")
	p.click("button", "Deny")
	p.shows(".exchange", `^denied`)
	p.click("button", "Run")
	p.click("button", "Approve once")
	p.shows(".exchange", `^ok`)

	p.visit("#try?name=f_ask")
	p.click("button", "JSON")
	for method, field := range map[string]string{"elicitation/create": "name", "sampling/createMessage": "reply"} {
		p.enter(".raw", fmt.Sprintf(`{"text":%q}`, method))
		p.click("button", "Run")
		p.enter("[name="+field+"]", "a "+field+kb.Enter)
		p.shows(".exchange", `^ok .*"a `+field+`"`)
	}
}

func TestConsoleShowsMarkupAsText(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror=alert(1)><marquee>hi</marquee>`
	text := regexp.QuoteMeta(markup)
	marked := func(s string) string { return strings.ReplaceAll(s, "MARKUP", markup) }
	model := modeltest.Start(t, marked("say MARKUP\ncall f_echo {\"text\":\"MARKUP\"}\n\nsay MARKUP"))
	s := newSite(t, listedTools+marked("[mcp_servers.dead]\ncommand = 'fixture'\nargs = ['-die', 'MARKUP']\n"))
	tools := marked(`[{"name":"MARKUP","inputSchema":{"type":"object"}},{"name":"destroy","inputSchema":{"type":"object"},"annotations":{"destructiveHint":true}},
		{"name":"echo","description":"MARKUP","annotations":{"readOnlyHint":true},
		"inputSchema":{"type":"object","properties":{"text":{"type":"string","description":"MARKUP"},"MARKUP":{"enum":["MARKUP"]}}}}]`)
	s.write("tools.json", tools)
	config := s.read("config.toml")
	check(t, setModel(s.dir+"/config.toml", "openai-chat", model.URL))
	ask := s.command("ask", markup)
	ask.Env = append(ask.Env, "MODEL="+modeltest.Model, "MODEL_KEY="+modeltest.Key)
	check(t, ask.Run())
	s.write("config.toml", config)
	s.try("call", markup)
	s.try("call", "f_destroy", "text="+markup)
	s.write("tools.json", strings.Replace(tools, `"description":"`, `"description":"Now `, 1))
	s.try("tools")

	p := s.consolePage()
	staysText := func(selector, pattern string) {
		t.Helper()
		p.shows(selector, strings.ReplaceAll(pattern, "MARKUP", text))
		matches(t, p.eval(`document.querySelectorAll("main img, marquee").length`), `^0$`)
	}
	p.click(".row", "unknown")
	staysText(".rows", `f_destroy {"text":"MARKUP"} .*unknown MARKUP`)
	staysText(".pane", `^MARKUP unknown .*Error .*MARKUP`)
	p.visit("#charts")
	staysText(".rows", `MARKUP`)
	p.visit("#conversations")
	p.click(".row", "<img")
	p.click("summary", "<img")
	staysText(".timeline", `Question MARKUP mock .* m?s MARKUP Calls f_echo f_echo .*Result { "text": "MARKUP" } mock .*MARKUP`)
	p.visit("#try?name=f_echo")
	p.enter("[name=text]", markup+kb.Enter)
	staysText(".pane", `Now MARKUP .*text string MARKUP MARKUP .*ok .*"text": "MARKUP"`)
	p.visit("#approvals")
	staysText("main", `f_destroy .*"text": "MARKUP".*f/echo .*- "description": "MARKUP", \+ "description": "Now MARKUP"`)
	p.click("button", "Approve the change")
	p.shows(".count", `^1$`)
	matches(t, s.run("approve", "--json"), `"changes": \[\]`)

	p.visit("#servers")
	p.click(".row", "stdio")
	staysText(".rows", `dead failed .*f stdio running \d+ findings 2025-11-25 3 ~\d+ [\d.]+ m?s [\d.]+ MiB`)
	staysText(".pane", `Lint .*MARKUP`)
	p.click("button", "Run doctor")
	p.shows("main", "Doctor found")
	p.click(".row", "dead")
	staysText(".pane", `Doctor fault start: .*MARKUP Fix: .*Recent stderr.*MARKUP`)

	// The browser itself would stop a slip in the page.
	matches(t, p.eval(`window.trustedTypes && (await fetch("/")).headers.get("Content-Security-Policy")`), `default-src 'none'.*require-trusted-types-for 'script'`)
}

func TestConsoleSignsMembersIn(t *testing.T) {
	t.Parallel()
	testpeer.Program(t, "chromium")
	s := newSite(t, oneFixture)
	s.run("call", "f_count")
	p := openPage(t, s.console("--team")+"/?key=used")
	p.shows("main", "This link has been used")
	p.enter("#token", "pbt_wrong"+kb.Enter)
	p.shows("main", "Not let in")
	p.enter("#token", s.member("", "alice").token+kb.Enter)
	p.shows("body", `alice .*Your calls.*No calls yet`)
	p.click("[aria-label='Sign out']", "")
	p.shows("main", "Sign in to Patchbay")
}
