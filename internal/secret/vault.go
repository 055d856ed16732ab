// Package secret keeps credentials, and keeps them out of what Patchbay shows and stores.
package secret

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zalando/go-keyring"

	"github.com/patchbay/patchbay/internal/atomicfile"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	service = "patchbay"
	// A keyring cannot list its entries, so each has an empty file with this suffix.
	inKeyring = ".keyring"
	inFile    = ".secret"
)

// ErrNotFound is wrapped by the error for a secret that was never set.
var ErrNotFound = errors.New("there is no secret")

// ErrDamaged is wrapped by the error for a secret whose file holds what [Vault.Set] cannot have written.
var ErrDamaged = errors.New("is damaged")

// A Vault holds named secrets in the OS keyring or, where there is none, in
// files that only their owner can read. Each secret has a file of its own, so
// processes need no lock.
type Vault struct {
	// Dir holds the files.
	Dir string
	// NoKeyring keeps new secrets in files even where there is a keyring.
	NoKeyring bool
}

func (v Vault) file(name, suffix string) (string, error) {
	if ok, _ := regexp.MatchString(`^\w[\w.@-]{0,127}$`, name); !ok {
		return "", fmt.Errorf("%q cannot name a secret. Use letters, digits and . _ - @", name)
	}
	return filepath.Join(v.Dir, name+suffix), nil
}

// isText tells a secret from what a crash or a failing disk leaves of a file.
func isText(value string) bool {
	return value != "" && utf8.ValidString(value) && !strings.Contains(value, "\x00")
}

// Set stores a secret, and returns where, for people.
func (v Vault) Set(name, value string) (where string, err error) {
	file, err := v.file(name, inFile)
	if err != nil {
		return "", err
	}
	if !isText(value) {
		return "", fmt.Errorf("the secret %s was not stored: it is empty or is not UTF-8 text. Encode a binary key, for instance as base64", name)
	}
	keep, drop, where := file, strings.TrimSuffix(file, inFile)+inKeyring, file
	if !v.NoKeyring && keyring.Set(service, name, value) == nil {
		keep, drop, where, value = drop, keep, "the OS keyring", ""
	}
	if err := atomicfile.Write(keep, []byte(value), 0o600); err != nil {
		return "", fmt.Errorf("the secret %s was not stored: %w", name, err)
	}
	_ = os.Remove(drop) // it exists only if the secret has moved
	return where, nil
}

// Get returns a secret.
func (v Vault) Get(name string) (string, error) {
	file, err := v.file(name, inFile)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(file)
	if err == nil && !isText(string(data)) {
		return "", fmt.Errorf("the secret %s %w: %s is empty or is not text. Run `patchbay secret set %[1]s`, or `patchbay secret remove %[1]s`", name, ErrDamaged, file)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return string(data), err
	}
	if names := v.Names(); !slices.Contains(names, name) {
		return "", fmt.Errorf("%w called %s.%s Run `patchbay secret set %s`", ErrNotFound, name, text.Suggest(name, names), name)
	}
	value, err := keyring.Get(service, name)
	if err != nil {
		return "", fmt.Errorf("the OS keyring did not give the secret %s: %w. Unlock it, or run `patchbay secret set %s`", name, err, name)
	}
	return value, nil
}

// Remove deletes a secret.
func (v Vault) Remove(name string) error {
	if _, err := v.Get(name); errors.Is(err, ErrNotFound) {
		return fmt.Errorf("%w called %s. `patchbay secret list` shows those that there are", ErrNotFound, name)
	}
	marker, err := v.file(name, inKeyring)
	if err != nil {
		return err
	}
	if _, err := os.Stat(marker); err != nil {
		return os.Remove(strings.TrimSuffix(marker, inKeyring) + inFile)
	}
	if err := keyring.Delete(service, name); err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return fmt.Errorf("the OS keyring did not delete the secret %s: %w. Unlock it and try again", name, err)
	}
	return os.Remove(marker)
}

// Names returns the names of all secrets, sorted.
func (v Vault) Names() []string {
	entries, _ := os.ReadDir(v.Dir)
	names := []string{}
	for _, entry := range entries {
		if suffix := filepath.Ext(entry.Name()); suffix == inFile || suffix == inKeyring {
			names = append(names, strings.TrimSuffix(entry.Name(), suffix))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// All returns every secret that can be read, by its name.
func (v Vault) All() map[string]string {
	all := map[string]string{}
	for _, name := range v.Names() {
		if value, err := v.Get(name); err == nil {
			all[name] = value
		}
	}
	return all
}

// Values returns the values of [Vault.All].
func (v Vault) Values() []string { return slices.Sorted(maps.Values(v.All())) }
