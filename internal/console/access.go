package console

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/patchbay/patchbay/internal/auth"
	"github.com/patchbay/patchbay/internal/call"
)

const (
	// The page can load only its own files, and the browser refuses to turn any string into markup or script.
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; media-src data:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
	proofHeader = "Patchbay-Proof"
)

// Link returns an address under origin that signs one browser in as the owner.
func (c *Console) Link(origin string) string { return origin + "/?key=" + c.sessions.newLink() }

// guard refuses a request that another site has made a browser send.
func (c *Console) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy":      contentPolicy,
			"Cache-Control":                "no-store",
			"Cross-Origin-Opener-Policy":   "same-origin",
			"Cross-Origin-Resource-Policy": "same-origin",
			"Referrer-Policy":              "same-origin",
			"X-Content-Type-Options":       "nosniff",
		} {
			w.Header().Set(name, value)
		}
		if err := c.checkRoute(r); err != nil {
			c.fail(w, refuse(http.StatusForbidden, "%v", err))
		} else if !fromOwnPage(r) {
			c.fail(w, refuse(http.StatusForbidden, "The request comes from another page, which may not use the console."))
		} else {
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next.ServeHTTP(w, r)
		}
	})
}

// fromOwnPage reports whether a request has no origin but the console's. Another port is another origin.
func fromOwnPage(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	u, err := url.Parse(origin)
	return origin == "" || err == nil && strings.EqualFold(u.Host, r.Host) ||
		r.Header.Get("Sec-Fetch-Site") == "same-origin" // a proxy may have changed Host
}

// cookieName has the port in it, so that two consoles on one host keep their sessions.
func cookieName(r *http.Request) string {
	return "patchbay_console" + (&url.URL{Host: r.Host}).Port()
}

func (c *Console) sessionOf(r *http.Request) *session {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return nil
	}
	return c.sessions.find(cookie.Value)
}

func (c *Console) beginSession(w http.ResponseWriter, r *http.Request, token string) *session {
	s := c.sessions.begin(token)
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: s.cookie, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
	return s
}

// page exchanges a link for a session, or serves the page, which holds no data and itself says how to sign in.
func (c *Console) page(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && c.sessions.redeem(r.URL.Query().Get("key")) {
		http.Redirect(w, r, "/#proof="+c.beginSession(w, r, "").proof, http.StatusSeeOther)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if c.sessionOf(r) == nil {
		w.WriteHeader(http.StatusUnauthorized)
	}
	index, _ := web.ReadFile("web/index.html")
	_, _ = w.Write(index)
}

func (c *Console) signedIn(handle endpoint) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, err := c.admit(r)
		if err == nil {
			err = handle(w, v)
		}
		if err != nil {
			c.fail(w, err)
		}
	})
}

func (c *Console) admit(r *http.Request) (v *visit, err error) {
	s := c.sessionOf(r)
	if s == nil || !auth.Equal(r.Header.Get(proofHeader), s.proof) {
		return nil, refuse(http.StatusUnauthorized, "You are not signed in.")
	}
	v = &visit{Request: r, session: s, admin: true, caller: &call.Caller{Door: "console", Session: s.calls, Whole: true, OwnSearch: true}}
	if s.token != "" {
		v.caller.Identity, v.admin, err = c.opts.Team.identify(r.Context(), s.token)
	} else if c.opts.Confirmed {
		v.caller.Stance = call.Confirmed
	}
	return v, err
}

func forAdmins(handle endpoint) endpoint {
	return func(w http.ResponseWriter, v *visit) error {
		if !v.admin {
			return refuse(http.StatusForbidden, "Only an admin may do this. Ask one of them.")
		}
		return handle(w, v)
	}
}

type sessionInfo struct {
	Version string `json:"version"`
	User    string `json:"user"`
	Admin   bool   `json:"admin"`
	// Config is the file that a shell command must name, or "" for the usual one.
	Config string `json:"config"`
}

func (c *Console) describeSession(v *visit) (sessionInfo, error) {
	info := sessionInfo{Version: c.gateway.Version(), User: v.caller.User, Admin: v.admin}
	if v.caller.User == "" && !c.opts.Source.Optional {
		info.Config = c.opts.Source.File
	}
	return info, nil
}

func (c *Console) signOut(v *visit) (done, error) {
	v.session.end()
	return done{}, nil
}
