package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/patchbay/patchbay/internal/auth"
	"github.com/patchbay/patchbay/internal/store"
	"github.com/patchbay/patchbay/internal/testpeer"
	"github.com/patchbay/patchbay/tool"
)

// members makes n users without a process for each.
func (s *site) members(url string, n int) []member {
	db := store.At(filepath.Join(s.dir, "patchbay.db"))
	defer db.Close()
	all := make([]member, n)
	for i := range all {
		token, _, err := auth.Tokens{Store: db}.Create(s.t.Context(), tool.Identity{User: fmt.Sprint("user", i)}, 0)
		check(s.t, err)
		all[i] = member{s.t, url, token}
	}
	return all
}

// pair starts a gateway with two users.
func pair(t *testing.T, config string) (s *site, alice, bob member) {
	t.Parallel()
	s = newSite(t, config)
	s.run("token") // made later, this secret would cause a reload and its notifications
	url, _ := s.serveHTTP()
	return s, s.member(url, "alice"), s.member(url, "bob", "--group", "interns")
}

func TestIsolationOfFiftyUsers(t *testing.T) {
	t.Parallel()
	s := newSite(t, "page_chars = 1000\n[mcp_servers.f]\ncommand = 'fixture'\nstartup_timeout_sec = 120")
	url, _ := s.serveHTTP()
	users := s.members(url, 50)
	sessions, refs := make([]string, len(users)), make([]string, len(users))
	for i, u := range users {
		sessions[i] = openSession(t, url, `{}`, u.bearer()...)
	}
	together := func(f func(i int, u member, expect func(got, pattern string))) {
		var running sync.WaitGroup
		for i, u := range users {
			running.Go(func() {
				f(i, u, func(got, pattern string) {
					if !regexp.MustCompile(pattern).MatchString(got) {
						t.Errorf("user %d got %.300s\nwant a match of %s", i, got, pattern)
					}
				})
			})
		}
		running.Wait()
	}
	inSession := func(u member, method, session string) string {
		return reply(fetch(t, method, url, requestText(1, "tools/call", toolCall("f_count", `{}`)), u.bearer("Mcp-Session-Id", session)...))
	}
	// The server counts its calls, so a call of anyone else's would show.
	together(func(i int, u member, expect func(got, pattern string)) {
		for n := 1; n < 10; n += 2 {
			expect(u.call("f_count", `{}`), fmt.Sprintf(`^%d$`, n))
			expect(inSession(u, http.MethodPost, sessions[i]), fmt.Sprintf(`"text":"%d"`, n+1))
		}
		page := u.call("f_echo", fmt.Sprintf(`{"text":"%s of user %d."}`, strings.Repeat("x", 1500), i))
		refs[i] = regexp.MustCompile(`{"ref":.*?}`).FindString(page)
	})
	together(func(i int, u member, expect func(got, pattern string)) {
		other := (i + 1) % len(users)
		expect(u.call("patchbay_more", refs[other]), `no paged result`)
		for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
			expect(inSession(u, method, sessions[other]), `^404`)
		}
	})
	together(func(i int, u member, expect func(got, pattern string)) {
		expect(u.call("patchbay_more", refs[i]), fmt.Sprintf(` of user %d\.`, i))
		expect(inSession(u, http.MethodPost, sessions[i]), `"text":"11"`)
	})
}

func TestIsolationOfRulesAndRates(t *testing.T) {
	_, alice, bob := pair(t, oneFixture+"[[rules]]\ntools = 'f_pid'\ngroups = 'interns'\naction = 'deny'\n[[rules]]\ntools = 'f_count'\nrate = '1/day'")
	matches(t, alice.request("tools/list", "", "", `{}`), `"f_pid".*"cacheScope":"private"`)
	matches(t, bob.request("tools/list", "", "", `{}`), `"f_echo"`)
	lacks(t, bob.request("tools/list", "", "", `{}`)+bob.call("f_pdi", `{}`), "f_pid")
	matches(t, bob.call("f_pid", `{}`), `denied by rule 1`)
	matches(t, alice.call("f_count", `{}`), `^1$`)
	matches(t, alice.call("f_count", `{}`), `over the rate`)
	matches(t, bob.call("f_count", `{}`), `^1$`)
}

const canAnswer = `{"elicitation":{"form":{}}}`

// answered calls a tool, and returns the params that repeat the call with a yes to its question.
func (m member) answered(tool, args string) string {
	m.t.Helper()
	params := fmt.Sprintf(`"name":%q,"arguments":%s`, tool, args)
	question := m.request("tools/call", tool, params, canAnswer)
	return fmt.Sprintf(`%s,%s,"inputResponses":{%s:{"action":"accept","content":{"approve":"once"}}}`,
		params, find(m.t, question, `"requestState":"[^"]+"`), find(m.t, question, `"inputRequests":{("[^"]+")`))
}

func TestIsolationOfApprovals(t *testing.T) {
	s, alice, bob := pair(t, oneFixture)
	s.run("approve", find(t, alice.call("f_destroy", `{"n":1}`), `patchbay approve (\w+)`), "--yes")
	matches(t, bob.call("f_destroy", `{"n":1}`), `was not run`)
	matches(t, alice.call("f_destroy", `{"n":1}`), `^{"n":1}$`)

	yes := alice.answered("f_destroy", `{"n":2}`)
	matches(t, bob.request("tools/call", "f_destroy", yes, canAnswer), `input_required`)
	lacks(t, s.read("journal"), `"n":2`)
	alice.request("tools/call", "f_destroy", yes, canAnswer)
	matches(t, s.read("journal"), `"n":2`)
}

func TestIsolationOnASharedServer(t *testing.T) {
	s, alice, bob := pair(t, oneFixture+"shared = true")
	matches(t, alice.call("f_count", `{}`)+bob.call("f_count", `{}`), `^12$`)

	answer := alice.answered("f_ask", `{"text":"elicitation/create"}`)
	matches(t, bob.request("tools/call", "f_ask", answer, canAnswer), `requestState is unknown`)
	matches(t, alice.request("tools/call", "f_ask", answer, canAnswer), `accept`)

	a, b := dial(t, alice.url, `{}`, alice.bearer()...), dial(t, bob.url, `{}`, bob.bearer()...)
	const start = `{"name":"f_raw","task":{},"arguments":{"result":"{\"task\":{\"taskId\":\"t1\"}}"}}`
	task := find(t, a.request("tools/call", start), `"taskId":"[^"]+"`)
	for _, method := range []string{"tasks/get", "tasks/result", "tasks/cancel"} {
		matches(t, b.request(method, "{"+task+"}"), `there is no task`)
	}
	lacks(t, s.read("journal"), "tasks/")
	a.request("tasks/get", "{"+task+"}")
	matches(t, s.read("journal"), `tasks/get.*"t1"`)

	// A server that counts its tasks uses an id again after a restart.
	b.request("tools/call", start)
	matches(t, a.request("tasks/result", "{"+task+"}"), `there is no task`)
	lacks(t, b.request("tasks/result", "{"+task+"}"), `there is no task`)
	dial(t, alice.url, `{}`, member{t, alice.url, s.run("token")}.bearer()...).request("tools/call", start)
	matches(t, b.request("tasks/result", "{"+task+"}"), `there is no task`)
}

func TestIsolationOfNotifications(t *testing.T) {
	_, alice, bob := pair(t, oneFixture)
	a, b := dial(t, alice.url, `{}`, alice.bearer()...), dial(t, bob.url, `{}`, bob.bearer()...)
	for _, c := range []*client{a, b} {
		c.request("resources/subscribe", `{"uri":"fixture://note"}`)
	}
	for _, method := range []string{"notifications/resources/updated", "notifications/message", "notifications/prompts/list_changed"} {
		a.call("f_tell", `{"text":"`+method+`"}`)
		a.await(`"method":"` + method)
	}
	// A stream keeps its order, so whatever else Bob was sent has come before this.
	b.call("f_tell", `{"text":"notifications/tools/list_changed"}`)
	b.await(`"method":"notifications/tools/list_changed`)
	lacks(t, fmt.Sprint(b.skipped), `"method":"notifications/resources/updated`)
	lacks(t, fmt.Sprint(b.skipped), `"method":"notifications/message`)
}

func TestIsolationOfCredentials(t *testing.T) {
	t.Parallel()
	s := newSite(t, "[mcp_servers.f]\ncommand = 'fixture'\nenv = { JOURNAL = '${SITE}/${user_secret:f}.log', WHO = '${user}' }")
	for _, name := range []string{"f", "f@alice", "f@bob"} {
		s.run("secret", "set", name, "credential-"+name)
	}
	url, _ := s.serveHTTP()
	alice, bob, carol := s.member(url, "alice"), s.member(url, "bob"), s.member(url, "carol")

	// A server shows which credential it has by the name of its journal.
	alice.call("f_echo", `{"text":"from alice"}`)
	bob.call("f_echo", `{"text":"from bob"}`)
	matches(t, s.read("credential-f@alice.log"), `from alice`)
	matches(t, s.read("credential-f@bob.log"), `from bob`)
	lacks(t, s.read("credential-f@alice.log"), `from bob`)
	env := bob.call("f_env", `{}`)
	matches(t, env, `WHO=bob`)
	lacks(t, env, bob.token)
	lacks(t, env+bob.call("f_echo", `{"text":"credential-f@alice"}`), "credential-")

	// Nobody falls back on the owner's credential, or learns who has one.
	refusal := carol.call("f_echo", `{}`)
	matches(t, refusal, `patchbay secret set f@carol`)
	lacks(t, refusal+carol.request("tools/list", "", "", `{}`), "alice")
	lacks(t, carol.request("tools/list", "", "", `{}`), "f_echo")

	// A change restarts only its user's server.
	pid := alice.call("f_pid", `{}`)
	s.run("secret", "set", "f@carol", "credential-f@carol")
	eventually(t, "carol has her credential", func() bool { return carol.call("f_echo", `{}`) == `{}` })
	s.run("secret", "remove", "f@bob")
	eventually(t, "bob has lost his", func() bool { return strings.Contains(bob.call("f_echo", `{}`), "no credential") })
	matches(t, alice.call("f_pid", `{}`), `^`+pid+`$`)
}

func TestIsolationOfFolders(t *testing.T) {
	root := t.TempDir()
	for _, user := range []string{"alice", "bob"} {
		check(t, os.Mkdir(filepath.Join(root, user), 0o700))
		check(t, os.WriteFile(filepath.Join(root, user, "note"), []byte("note of "+user), 0o600))
	}
	s, alice, bob := pair(t, fmt.Sprintf("[mcp_servers.files]\nbuiltin = 'files'\nroots = '%s/${user}'", root))
	matches(t, alice.call("files_read", `{"path":"note"}`), `note of alice`)
	matches(t, bob.call("files_read", `{"path":"note"}`), `note of bob`)
	matches(t, bob.call("files_read", `{"path":"../alice/note"}`), `outside`)
	for _, name := range []string{"..", "bob/../alice"} {
		matches(t, s.member(bob.url, name).call("files_read", `{"path":"note"}`), `cannot stand for`)
	}
}

func TestIsolationOfBrowserProfiles(t *testing.T) {
	testpeer.Program(t, "chromium")
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<body><script>
			if (location.search) { document.cookie = "who=alice; max-age=600"; localStorage.who = "alice" }
			document.body.append("I know " + document.cookie + " and " + localStorage.who)</script>`)
	}))
	t.Cleanup(web.Close)
	_, alice, bob := pair(t, "[mcp_servers.browser]\nbuiltin = 'browser'\nallow = '127.0.0.1'")
	alice.call("browser_open", `{"url":"`+web.URL+`/?sign-in"}`)
	matches(t, bob.call("browser_open", `{"url":"`+web.URL+`"}`), `I know and undefined`)
	matches(t, alice.call("browser_open", `{"url":"`+web.URL+`"}`), `I know who=alice and alice`)
}

func TestIsolationOfSQLSessions(t *testing.T) {
	const config = "[[rules]]\ntools = '*'\naction = 'allow'\n[mcp_servers.sql]\nbuiltin = 'sql'\nwrite = true\ndsn = %q"
	temporaryTable := func(t *testing.T, alice, bob member) {
		lacks(t, alice.call("sql_execute", `{"sql":"CREATE TEMPORARY TABLE scratch AS SELECT 'left behind' AS x"}`), "left behind")
		matches(t, bob.call("sql_query", `{"sql":"SELECT x FROM scratch"}`), `(?i)no such table|does not exist|no table`)
	}
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "data.db")
		check(t, os.WriteFile(file, nil, 0o600))
		_, alice, bob := pair(t, fmt.Sprintf(config, file))
		temporaryTable(t, alice, bob)
	})
	t.Run("postgres", func(t *testing.T) {
		_, alice, bob := pair(t, fmt.Sprintf(config, newDatabase(t)))
		temporaryTable(t, alice, bob)
		for _, tool := range []string{"sql_query", "sql_execute"} {
			matches(t, alice.call(tool, `{"sql":"SELECT set_config('app.note', 'left behind', false)"}`), `left behind`)
			matches(t, bob.call("sql_query", `{"sql":"SELECT 'note: ' || COALESCE(current_setting('app.note', true), '') || '.' AS x"}`), `note: \.`)
		}
	})
}

// What a server lists can be its user's data, such as the titles of their notes.
func TestIsolationOfTheOwnersLists(t *testing.T) {
	s, alice, bob := pair(t, oneFixture+"args = ['-tools', '${SITE}/tools.json']")
	s.write("tools.json", fixtureTools)
	matches(t, alice.call("f_count", `{}`), `^1$`)
	owner := member{t, alice.url, s.run("token")}
	matches(t, owner.call("f_count", `{}`), `^1$`)
	s.write("tools.json", `[{"name":"private_note"},`+fixtureTools[1:])
	owner.call("f_tell", `{"text":"notifications/tools/list_changed"}`)
	eventually(t, "the owner's list has grown", func() bool { return strings.Contains(owner.request("tools/list", "", "", `{}`), "private_note") })
	s.write("tools.json", fixtureTools)
	for _, m := range []member{alice, bob} {
		eventually(t, "a member has a list", func() bool {
			list := m.request("tools/list", "", "", `{}`)
			lacks(t, list, "private_note")
			return strings.Contains(list, "f_echo")
		})
	}
}
