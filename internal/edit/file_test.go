package edit_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/patchbay/patchbay/internal/edit"
)

func appendTo(t *testing.T, file string) *edit.File {
	t.Helper()
	f, err := edit.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	f.Append("b\n")
	return f
}

func TestSaveKeepsEncodingAndLeavesABackup(t *testing.T) {
	for before, after := range map[string]string{
		"\ufeffa\r\n":         "\ufeffa\r\n\r\nb\r\n",
		"\xff\xfea\x00\n\x00": "\xff\xfea\x00\n\x00\n\x00b\x00\n\x00",
		"\xe9\n":              "\xe9\n\nb\n",
	} {
		file := write(t, "f", before)
		if err := appendTo(t, file).Save(); err != nil || read(t, file) != after || read(t, file+edit.BackupSuffix) != before {
			t.Errorf("%q became %q, with error %v", before, read(t, file), err)
		}
	}
}

func TestSaveKeepsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes")
	}
	target, link := write(t, "target", "a\n"), filepath.Join(t.TempDir(), "link")
	if err := os.Chmod(target, 0o664); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if err := appendTo(t, link).Save(); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(target)
	if _, err := os.Readlink(link); err != nil || info.Mode().Perm() != 0o664 || read(t, target) != "a\n\nb\n" {
		t.Errorf("link: %v; mode %v; content %q", err, info.Mode(), read(t, target))
	}
}

func TestSaveYieldsToAnotherWriter(t *testing.T) {
	file := write(t, "f", "a\n")
	f := appendTo(t, file)
	if err := os.WriteFile(file, []byte("theirs"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := f.Save(); err == nil || read(t, file) != "theirs" {
		t.Errorf("got %q, with error %v", read(t, file), err)
	}
}
