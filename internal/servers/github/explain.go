package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/patchbay/patchbay/internal/weburl"
	"github.com/patchbay/patchbay/tool"
)

const maybeDone = "The change may have been made all the same, so it was not sent again. Look for it before you repeat the call."

// explain names the cause of a failed request. wrote says that it asked for a change.
func (g *server) explain(err error, wrote bool) error {
	if explained, ok := errors.AsType[*tool.Error](err); ok {
		return explained
	}
	if limit, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return &tool.Error{
			What: "GitHub's primary rate limit is reached",
			Why:  fmt.Sprintf("all %d requests are used", limit.Rate.Limit),
			Next: endsIn(time.Until(limit.Rate.Reset.Time)) + " " + g.noToken,
		}
	}
	if limit, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return secondaryLimit(limit.GetRetryAfter())
	}
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return g.explainStatus(refusal, wrote)
	}
	next := "Check the network and `api_url`."
	if wrote {
		next = maybeDone
	}
	return &tool.Error{What: "No usable answer came from " + g.api.BaseURL(), Why: weburl.Cause(err).Error(), Next: next}
}

func (g *server) explainStatus(refusal *gh.ErrorResponse, wrote bool) error {
	status, header := refusal.Response.StatusCode, refusal.Response.Header
	e := &tool.Error{What: "GitHub answered " + refusal.Response.Status, Why: refusal.Message}
	for _, detail := range refusal.Errors {
		e.Why += "; " + cmp.Or(detail.Message, detail.Field+" is "+detail.Code)
	}
	switch {
	case status == http.StatusTooManyRequests || strings.Contains(refusal.Message, "secondary rate limit"):
		wait, _ := time.ParseDuration(header.Get("Retry-After") + "s")
		return secondaryLimit(wait)
	case status == http.StatusUnauthorized:
		e.Next = cmp.Or(g.noToken, "The token is wrong, expired or revoked. Replace it in `token` or the environment.")
	case status == http.StatusNotFound && strings.HasPrefix(refusal.Message, "No commit found"):
		e.Next = "Check ref, or leave it out for the default branch."
	case status == http.StatusNotFound:
		e.Why = refusal.Response.Request.URL.Path + " does not exist, or is in a private repository"
		e.Next = "Check the spelling. " + cmp.Or(g.noToken, "If it is right, give the token access to that repository.")
	case status == http.StatusForbidden && header.Get("X-GitHub-SSO") != "":
		e.Next = "Authorize the token for the organization's single sign-on."
	case status == http.StatusForbidden:
		e.Next = cmp.Or(g.noToken, "Give the token the permission that this needs: "+
			cmp.Or(header.Get("X-Accepted-GitHub-Permissions"), header.Get("X-Accepted-OAuth-Scopes"), "see its settings")+".")
	case status == http.StatusUnprocessableEntity:
		e.Next = "Correct the arguments and call again."
	case status >= http.StatusInternalServerError && wrote:
		e.Next = maybeDone
	case status >= http.StatusInternalServerError:
		e.Next = "The fault is on GitHub's side. Try again later."
	}
	return e
}

// secondaryLimit takes the wait that GitHub asked for. Where it names none, its docs ask for a minute.
func secondaryLimit(wait time.Duration) error {
	return &tool.Error{What: "GitHub's secondary rate limit is reached", Why: "requests came too fast", Next: endsIn(cmp.Or(wait, time.Minute))}
}

func endsIn(wait time.Duration) string {
	end := time.Now().Add(wait).Round(time.Second).UTC()
	return fmt.Sprintf("It ends in %s, at %s. Wait until then.", max(wait, 0).Round(time.Second), end.Format(time.RFC3339))
}

func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && refusal.Response.StatusCode == status
}
