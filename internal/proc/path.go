package proc

import (
	"os/exec"
	"path/filepath"
)

// LookPath is [exec.LookPath] on the given PATH. A command with a folder in it is left as it is.
func LookPath(program, path string) (string, error) {
	if filepath.Base(program) != program {
		return program, nil
	}
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return found, nil
		}
	}
	return "", &exec.Error{Name: program, Err: exec.ErrNotFound}
}
