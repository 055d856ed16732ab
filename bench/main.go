// Bench times Patchbay beside its peers, and prints the tables of docs/performance.md.
//
//	go run ./bench -peers DIR [-only REGEXP] [-rounds N]
//
// DIR holds mcpload, the peers' launchers in run/, and their data. `.ci/long` sets it up.
// All contestants of a case take turns on fresh processes, and each figure is the median of the rounds.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// A bench has what the cases share.
type bench struct {
	peers, scratch, patchbay string
}

func main() {
	log.SetFlags(0)
	b := new(bench)
	flag.StringVar(&b.peers, "peers", "", "the folder of mcpload and the peers")
	flag.StringVar(&b.patchbay, "patchbay", "", "time this binary, in place of building one")
	only := flag.String("only", "", "run only the cases whose name matches; a tool or command is named as in \"sweep files_read\"")
	rounds := flag.Int("rounds", 5, "how often each contestant runs")
	flag.Parse()
	if err := b.run(*only, *rounds); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(only string, rounds int) (err error) {
	wanted, err := regexp.Compile("(?i)" + only)
	if err != nil {
		return err
	}
	if _, err := os.Stat(b.peer("mcpload")); err != nil || !filepath.IsAbs(b.peers) {
		return errors.New("-peers must be the absolute path of a folder with mcpload in it. `.ci/long bench` sets one up and runs this")
	}
	if b.scratch, err = os.MkdirTemp("", "patchbay-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.patchbay == "" {
		b.patchbay = filepath.Join(b.scratch, "patchbay")
		build := exec.Command("go", "build", "-o", b.patchbay, "github.com/patchbay/patchbay/cmd/patchbay")
		if build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr; build.Run() != nil {
			return errors.New("patchbay did not build")
		}
	}
	fmt.Print("| Case | Patchbay | Beside | Ratio | Goal |\n| --- | --- | --- | --- | --- |\n")
	for _, c := range b.contests() {
		if wanted.MatchString(c.name) {
			if err := c.run(rounds); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	return b.sweep(wanted)
}

func (b *bench) peer(path ...string) string {
	return filepath.Join(append([]string{b.peers}, path...)...)
}
