package store_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/patchbay/patchbay/internal/store"
)

func TestFolderNameMayHaveAnySign(t *testing.T) {
	for _, folder := range []string{"R&D", "a b+c=d;e#f%41", "资料"} {
		s := store.At(filepath.Join(t.TempDir(), folder, "patchbay.db"))
		if err := errors.Join(s.Ping(t.Context()), s.Close()); err != nil {
			t.Errorf("%s: %v", folder, err)
		}
	}
}
