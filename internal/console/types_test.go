package console

import (
	"os/exec"
	"testing"

	"github.com/patchbay/patchbay/internal/testpeer"
)

func TestScriptsAreWellTyped(t *testing.T) {
	t.Parallel()
	if out, err := exec.CommandContext(t.Context(), testpeer.Program(t, "tsc"), "--project", ".").CombinedOutput(); err != nil {
		t.Errorf("tsc: %v\n%s", err, out)
	}
}
