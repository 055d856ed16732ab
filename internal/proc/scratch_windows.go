package proc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// heldFile stays open in a folder that is in use, and Windows deletes no open file.
const heldFile = "patchbay.lock"

func hold(dir string) (release func(), err error) {
	file, err := os.Create(filepath.Join(dir, heldFile))
	return func() { _ = file.Close() }, err
}

func abandoned(dir string) bool {
	err := os.Remove(filepath.Join(dir, heldFile))
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
