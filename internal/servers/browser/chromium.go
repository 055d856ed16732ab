package browser

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/patchbay/patchbay/internal/proc"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	startLimit = 45 * time.Second
	exitGrace  = 2 * time.Second
)

// A launcher shares one browser process among the profiles that need it.
type launcher struct {
	executable string

	mu      sync.Mutex
	current *chromium
}

// acquire returns a running browser, which the caller must release.
func (l *launcher) acquire(ctx context.Context) (*chromium, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil || l.current.exited() {
		started, err := startChromium(ctx, l.executable)
		if err != nil {
			return nil, err
		}
		l.current = started
	}
	l.current.users++
	return l.current, nil
}

func (l *launcher) release(c *chromium) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.users--; c.users == 0 {
		c.stop()
	}
}

func (l *launcher) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		l.current.stop()
	}
	return nil
}

// A chromium is a browser process. It is driven over a pair of pipes, because
// any user of the machine could connect to a debugging port.
type chromium struct {
	*chromedp.Browser
	tabs    context.Context // the parent of every tab's context
	hangUp  context.CancelFunc
	process *proc.Process
	scratch *proc.Scratch
	users   int // guarded by the launcher
}

func startChromium(ctx context.Context, executable string) (*chromium, error) {
	path, err := findBrowser(executable)
	if err != nil {
		return nil, err
	}
	scratch, err := proc.NewScratch("patchbay-chromium-")
	if err != nil {
		return nil, fmt.Errorf("the browser needs a temporary folder: %w", err)
	}
	c := &chromium{scratch: scratch}
	var stderr lastWrite
	cmd := exec.Command(path, flags(scratch.Dir)...)
	// The crash reporter would otherwise write into the user's own profile.
	cmd.Env = append(proc.Environ(), "BREAKPAD_DUMP_LOCATION="+filepath.Join(scratch.Dir, "crashes"))
	cmd.Stderr = &stderr
	if err := c.start(ctx, cmd); err != nil {
		c.stop()
		return nil, fmt.Errorf("%s did not start as a browser (%w; its last output: %q). Check that it runs, or set `executable` to another Chrome or Chromium",
			path, err, text.Clip(text.OneLine(string(stderr)), 600))
	}
	return c, nil
}

func (c *chromium) start(ctx context.Context, cmd *exec.Cmd) error {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return err
	}
	replies, theirReplies, err := os.Pipe()
	if err == nil {
		passPipes(cmd, theirCommands, theirReplies)
		c.process, err = proc.Start(cmd)
	}
	_, _ = theirCommands.Close(), theirReplies.Close()
	conn := chromedp.NewPipeConn(replies, commands)
	if err != nil {
		_ = conn.Close()
		return err
	}

	c.tabs, c.hangUp = context.WithCancel(context.Background())
	quiet := func(format string, args ...any) { slog.Debug("browser: " + fmt.Sprintf(format, args...)) }
	if c.Browser, err = chromedp.NewBrowserTransport(c.tabs, conn, chromedp.WithBrowserLogf(quiet)); err != nil {
		return err
	}
	c.tabs, _ = chromedp.NewContext(c.tabs, func(parent *chromedp.Context) { parent.Browser = c.Browser })
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	_, err = cdp.Call(ctx, c, cdpbrowser.GetVersion, cdp.Empty{})
	return err
}

const unwantedFeatures = "Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,HttpsUpgrades,BackForwardCache," +
	// These cost time: a process for the address bar's pop-ups, and a new frame for each document of one site.
	"WebUIOmniboxPopup,WebUIOmniboxAimPopup,RenderDocument"

func flags(dir string) []string {
	flags := []string{
		"--headless", "--remote-debugging-pipe", "--no-startup-window", "--user-data-dir=" + dir,
		"--no-first-run", "--disable-default-apps", "--disable-extensions", "--disable-component-extensions-with-background-pages",
		"--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars", "--mute-audio", "--deny-permission-prompts",
		"--password-store=basic", "--use-mock-keychain",
		// No tab is ever in front, and each must run as if it were.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		// The browser makes no requests of its own,
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-features=" + unwantedFeatures,
		// and nothing goes around a profile's proxy: no name resolves, and no UDP leaves.
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium refuses to start as root with its sandbox.
	}
	return flags
}

func (c *chromium) exited() bool {
	select {
	case <-c.LostConnection:
		return true
	case <-c.process.Done():
		return true
	default:
		return false
	}
}

// stop returns when the process and its folder are gone. It may be called again.
func (c *chromium) stop() {
	if c.process != nil {
		c.hangUp() // The browser exits when its pipes close.
		c.process.Stop(exitGrace)
	}
	c.scratch.Remove()
}

// A lastWrite keeps what was last written to it, which from a program that
// fails to start is its reason.
type lastWrite []byte

func (w *lastWrite) Write(p []byte) (int, error) {
	*w = append((*w)[:0], p...)
	return len(p), nil
}
