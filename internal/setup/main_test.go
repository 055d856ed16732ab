package setup_test

import (
	"flag"
	"testing"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")    // the command line overrides it
	_ = flag.Set("rapid.checks", "50") // each check syncs a dozen files
	m.Run()
}
