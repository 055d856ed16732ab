package oauth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/weburl"
)

// patience is how long a person has to log in.
const patience = 10 * time.Minute

// A callback is the loopback address to which the browser brings the answer (RFC 8252).
type callback struct {
	url      string
	listener net.Listener
}

func listen(cfg config.OAuth) (*callback, error) {
	u, err := url.Parse(cmp.Or(cfg.CallbackURL, "http://127.0.0.1/callback"))
	if err != nil || u.Scheme != "http" || !weburl.IsLoopback(u.Host) {
		return nil, errors.New("its `callback_url` must be on this machine, such as \"http://127.0.0.1:8976/callback\"")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), strconv.Itoa(cfg.CallbackPort))))
	if err != nil {
		return nil, fmt.Errorf("the callback could not be opened: %w. Free that port, or change `callback_url` or `callback_port`", err)
	}
	u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	return &callback{u.String(), listener}, nil
}

func (c *callback) close() { _ = c.listener.Close() }

// await calls begin, and returns the first answer that has state, from the browser or pasted.
func (c *callback) await(ctx context.Context, state string, begin func(paste func(string) error)) (url.Values, error) {
	answers := make(chan url.Values, 1)
	take := func(address string) error {
		answer, err := answerIn(address, state)
		if err == nil {
			select {
			case answers <- answer:
			default:
			}
		}
		return err
	}
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if take(r.RequestURI) != nil {
			http.Error(w, "This is not the answer to the login that Patchbay is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "Patchbay has the answer. Close this page, and see the terminal for the outcome.")
	})}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(c.listener) })
	defer func() {
		// The page is let out, but a browser's spare connections are not waited for.
		grace, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
		defer cancel()
		_, _ = server.Shutdown(grace), server.Close()
		serving.Wait()
	}()
	begin(take)
	select {
	case answer := <-answers:
		return answer, nil
	case <-time.After(patience):
		return nil, fmt.Errorf("%w within %.0f minutes. Try again", ErrDenied, patience.Minutes())
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// answerIn returns the query of an address, as a browser sends it or a person pastes it.
func answerIn(address, state string) (url.Values, error) {
	_, query, _ := strings.Cut(strings.Trim(address, " \t\r\n\"'<>"), "?")
	query, _, _ = strings.Cut(query, "#")
	answer, _ := url.ParseQuery(query)
	switch {
	case !answer.Has("code") && !answer.Has("error"):
		return nil, errors.New("that is not the address where the login ended. Paste all of it, from http:// on")
	case subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(state)) != 1:
		return nil, errors.New("that address is from another login, or is cut short. Use the page shown above, and paste all of the address")
	}
	return answer, nil
}
