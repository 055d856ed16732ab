// Package e2e tests the patchbay command as users run it. A scenario is a file
// in testdata, in the language of github.com/rogpeppe/go-internal/testscript.
//
// The test binary is on PATH as patchbay and as fixture, a server with faults on demand.
package e2e

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/patchbay/patchbay/internal/cli"
	"github.com/patchbay/patchbay/internal/sandbox"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// raceOptions spare each process the second that the race detector sleeps at exit.
const raceOptions = "atexit_sleep_ms=0 halt_on_error=1"

func TestMain(m *testing.M) {
	sandbox.Enter()
	testscript.Main(m, map[string]func(){
		"patchbay": func() { os.Exit(cli.Main()) },
		"fixture":  fixture,

		"conformance-client": conformanceClient,
	})
}

// commands are the words that a scenario may use beyond testscript's own.
type commands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// runScenarios runs each file of testdata/area. A scenario starts in $WORK, with
// $HOME and $PATCHBAY_HOME empty but for what it puts in home/ and pb/. It has:
//
//	exits CODE PROGRAM…   like exec, for a command that must end with this code
//	needs PEER…           skips, or fails in CI, unless each program or $VARIABLE is there
func runScenarios(t *testing.T, area string, extra commands) {
	t.Parallel()
	all := commands{"exits": exits, "needs": needs}
	maps.Copy(all, extra)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", area), Cmds: all, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars, "HOME="+home, "USERPROFILE="+home, "PATCHBAY_HOME="+filepath.Join(env.WorkDir, "pb"), "GORACE="+raceOptions)
			for _, variable := range os.Environ() {
				if strings.HasPrefix(variable, "PATCHBAY_TEST_") {
					env.Vars = append(env.Vars, variable)
				}
			}
			env.Values["T"] = env.T()
			return os.MkdirAll(home, 0o777)
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG…]")
	}
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if _, err := strconv.Atoi(args[0]); err != nil || got != args[0] {
		ts.Fatalf("the exit code is %s, want %s", got, args[0])
	}
}

func needs(ts *testscript.TestScript, _ bool, peers []string) {
	for _, peer := range peers {
		if _, err := exec.LookPath(peer); err == nil || ts.Getenv(peer) != "" {
			continue
		}
		if testpeer.Required() {
			ts.Fatalf("a required peer is absent: %s", peer)
		}
		ts.Value("T").(testscript.T).Skip(fmt.Sprintf("needs a real peer: %s (.ci/peers installs them)", peer))
	}
}

func TestSpine(t *testing.T)   { runScenarios(t, "spine", nil) }
func TestGateway(t *testing.T) { runScenarios(t, "gateway", nil) }
func TestGuards(t *testing.T)  { runScenarios(t, "guards", nil) }
