package browser

import (
	"bytes"
	"context"
	"image/png"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/patchbay/patchbay/tool/tooltest"
)

func TestDefinitions(t *testing.T) {
	for name, write := range map[string]bool{"read": false, "write": true} {
		c := tooltest.New(t, newServer(t, Options{Write: write}))
		c.Snapshot("testdata/" + name + ".json")
		if size := len(c.Tools()); size > 3500 {
			t.Errorf("the %s tools take %d bytes", name, size)
		}
	}
}

func TestRefusalsNeedNoBrowser(t *testing.T) {
	u := newUser(t, newServer(t, Options{Executable: filepath.Join(t.TempDir(), "absent"), Write: true}))
	u.call("open", args{"url": "file:///notes.txt"}, "Error: ", "not an http or https")
	local := httptest.NewServer(http.NotFoundHandler())
	defer local.Close()
	u.call("open", args{"url": local.URL}, "Error: ", "to `allow`")
	u.call("screenshot", nil, "Error: no page is open")
	u.call("click", args{"ref": 1}, "Error: no page is open")
}

func TestMissingBrowser(t *testing.T) {
	if _, err := findBrowser(filepath.Join(t.TempDir(), "absent")); err == nil || !strings.Contains(err.Error(), "install Chrome or Chromium") {
		t.Errorf("got %v", err)
	}
}

// TestPages runs its cases in one browser process, each as a new client.
func TestPages(t *testing.T) {
	s := newSite(t)
	newUser(t, s.server).call("open", args{"url": s.url + "/data"})
	for name, test := range map[string]func(*user, *site){
		"markdown": readsMarkdown, "late content": waitsForContent, "failures": reportsFailures, "slow pages": outlastsSlowPages,
		"screenshots": takesScreenshots, "profiles": keepsClientsApart, "guard": guardsEveryRequest,
		"form": fillsInAForm, "dialogs": answersDialogs, "tabs and frames": followsTabsAndFrames, "obstacles": explainsObstacles,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newUser(t, s.server), s)
		})
	}
}

func readsMarkdown(u *user, s *site) {
	u.call("open", args{"url": s.url + "/article"},
		"Title: Travel 差旅\nURL: "+s.url+"/article\n\n# Rules", "[the FAQ]("+s.url+"/faq?a=1) on per_diem", "| 北京 | 600 |",
		"shadow **slotted**", "framed", "fetched later", "[chart]", "!base64", "!hidden", "!attachShadow")
}

func waitsForContent(u *user, s *site) {
	u.call("open", args{"url": s.url + "/later", "wait_for": "ready"}, "Ready now", "!Note")
	u.call("open", args{"url": s.url + "/moved"}, "URL: "+s.url+"/data", "fetched later")
}

func reportsFailures(u *user, s *site) {
	u.call("open", args{"url": s.url + "/absent"}, "Status: 404 Not Found")
	u.call("open", args{"url": s.url + "/download"}, "Error: ", "a file to download")
	u.call("open", args{"url": "https" + s.url[len("http"):]}, "Error: ", "did not load: net::ERR_SSL_PROTOCOL_ERROR")
	u.call("open", args{"url": s.url + "/data"}, "fetched later")
}

func outlastsSlowPages(u *user, s *site) {
	for _, c := range [][]string{
		{"/stalled", "has not finished loading", "Text before a picture"},
		{"/hang", "Error: ", "did not answer in time"},
		{"/spinning", "Error: the page does not respond"},
	} {
		// On a busy machine a short call can end before the page has shown how it is slow.
		for limit := 2 * time.Second; ; limit *= 3 {
			u.call("open", args{"url": s.url + "/data"}, "fetched later")
			ctx, cancel := context.WithTimeout(u.t.Context(), limit)
			err := u.try(ctx, "open", args{"url": s.url + c[0]}, c[1:]...)
			cancel()
			if err == nil {
				break
			}
			if limit > loadLimit+readLimit {
				u.t.Fatal(err)
			}
		}
	}
	u.call("open", args{"url": s.url + "/data"}, "fetched later")
}

func takesScreenshots(u *user, s *site) {
	for _, c := range []struct {
		in     args
		height int
	}{{args{"url": s.url + "/tall"}, 800}, {args{"full_page": true}, 2000}} {
		u.call("screenshot", c.in, "URL: "+s.url+"/tall")
		if size, err := png.DecodeConfig(bytes.NewReader(u.image)); err != nil || size.Width != 1280 || size.Height != c.height {
			u.t.Errorf("%v: %+v, %v", c.in, size, err)
		}
	}
}

func keepsClientsApart(u *user, s *site) {
	page := args{"url": s.url + "/visits"}
	u.call("open", page, "visit 1, cookie []")
	newUser(u.t, s.server).call("open", page, "visit 1, cookie []")
	u.call("open", page, "visit 2, cookie [seen=yes]")
}

func guardsEveryRequest(u *user, s *site) {
	stun, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		u.t.Fatal(err)
	}
	defer stun.Close()
	go func() {
		if _, _, err := stun.ReadFrom(make([]byte, 1500)); err == nil {
			s.trespasses.Add(1)
		}
	}()
	other := s.other[len("http://"):]
	u.call("open", args{"url": s.other}, "Error: ", `add "`+other+"\" to `allow`")
	u.call("open", args{"url": s.url + "/redirect"}, "Error: the page leads to "+s.other+"/private", `add "`+other+"\" to `allow`")
	u.call("open", args{"url": s.url + "/embeds#" + stun.LocalAddr().String()}, "Outer", "requests to "+other+" were refused")
	if n := s.trespasses.Load(); n > 0 {
		u.t.Errorf("%d requests got past the guard", n)
	}
}

func fillsInAForm(u *user, s *site) {
	u.call("open", args{"url": s.url + "/form"}, "!hunter2")
	u.call("outline", nil, `textbox "Name" = "old"`, `button "Approve" disabled`, "!hunter2")
	name := u.ref(`textbox "Name"`)
	u.call("type", args{"ref": name, "text": ""}, `textbox "Name"`+"\n")
	u.call("type", args{"ref": u.ref(`date "Day"`), "text": "next week"}, "Error: ", "2030-12-31")
	u.call("outline", nil)
	u.call("type", args{"ref": u.ref(`date "Day"`), "text": "2030-01-02"})
	city := u.ref(`combobox "City"`)
	u.call("select", args{"ref": city, "option": "Paris"}, "Error: ", `It has ["Shanghai","Beijing"]`)
	u.call("select", args{"ref": city, "option": "Beijing"}, `combobox "City" = "Beijing"`)
	u.call("click", args{"ref": u.ref(`checkbox "Urgent"`)}, `checkbox "Urgent" checked`)
	u.call("type", args{"ref": name, "text": `张三 "');`, "submit": true}, "URL: "+s.url+"/echo?")
	u.call("read", nil, `map[city:[bj] day:[2030-01-02] name:[张三 "');] urgent:[on]]`)
	u.call("click", args{"ref": name}, "Error: the page has no element")
}

func answersDialogs(u *user, s *site) {
	u.call("open", args{"url": s.url + "/dialogs"}, `(alert) said "Welcome"`, "confirmed: false")
	u.call("open", args{"url": s.url + "/form"})
	u.call("outline", nil)
	u.call("click", args{"ref": u.ref(`button "Delete"`), "accept": true}, `said "Delete it?", and was accepted`, `button "Deleted"`)
	u.call("click", args{"ref": u.ref(`button "Deleted"`)}, "was dismissed", `button "Kept"`)
	u.call("click", args{"ref": u.ref(`button "Rename"`), "answer": "Trip"}, `button "Trip"`)
}

func followsTabsAndFrames(u *user, s *site) {
	u.call("open", args{"url": s.url + "/form"})
	u.call("outline", nil)
	u.call("click", args{"ref": u.ref(`"Plain"`)}, "Plain clicked")
	u.call("click", args{"ref": u.ref(`button "Inner"`)}, "Inner clicked")
	u.call("click", args{"ref": u.ref(`link "Help"`)}, "Title: Popup", "another tab")
	u.call("click", args{"ref": u.ref(`button "Close"`)}, "Title: Claim", "Plain clicked")
}

func explainsObstacles(u *user, s *site) {
	u.call("open", args{"url": s.url + "/covered"})
	u.call("outline", nil)
	under := u.ref(`button "Under"`)
	u.call("click", args{"ref": under}, "Error: ", `covered by <div> "Cookies?"`)
	u.call("type", args{"ref": under, "text": "x"}, "Error: ", "does not take text")
	u.call("press", args{"key": "Escape"}, "Under", "!Cookies?")
	u.call("click", args{"ref": under})
}

func TestBrowserLifetime(t *testing.T) {
	s := newSite(t)
	b := &server{launcher: launcher{executable: "chromium"}}
	b.guard, _ = newGuard([]string{s.url})
	first, err := newProfile(t.Context(), &b.launcher, b.guard)
	if err != nil {
		t.Fatal(err)
	}
	first.browser.process.Stop(0)
	second, err := newProfile(t.Context(), &b.launcher, b.guard)
	if err != nil {
		t.Fatalf("after the browser died: %v", err)
	}
	first.close()
	if _, err := second.visit(t.Context(), visit{url: s.url + "/data", view: markdown}); err != nil {
		t.Errorf("in the new browser: %v", err)
	}
	second.close()
	for _, p := range []*profile{first, second} {
		if _, err := os.Stat(p.browser.scratch.Dir); !p.browser.exited() || err == nil {
			t.Errorf("the browser or its folder %s outlived its last client", p.browser.scratch.Dir)
		}
	}
}
