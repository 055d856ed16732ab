// Package atomicfile replaces files so that a reader, or a crash, finds the old
// content or the new and never a mix.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces or creates the file at path. Folders that it creates are private.
// An error names the folder and says what to check.
func Write(path string, data []byte, mode fs.FileMode) error {
	err := write(path, data, mode)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok { // its path is the temporary file's
		return fmt.Errorf("writing in %s failed: %w. Check that its disk has room and that the folder can be written", filepath.Dir(path), pathErr.Err)
	}
	return err
}

func write(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), ".patchbay-*")
	if err != nil {
		return err
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.Write(data)
	if err := errors.Join(err, tmp.Chmod(mode), tmp.Sync(), tmp.Close()); err != nil {
		return err
	}
	return os.Rename(tmp.Name(), path)
}
