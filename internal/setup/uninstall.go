package setup

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/hosts"
)

// Uninstall takes Patchbay out of a host's config, and undoes all else that
// [Plan.Install] did for that file. What the user has changed since stays.
func (p *Plan) Uninstall(h *hosts.Host, path string) error {
	file, err := p.open(path)
	if err != nil {
		return err
	}
	slices.Reverse(p.drafts) // the host gets its servers back before Patchbay loses them
	if _, err := p.gatewayEntry(h, file); err != nil {
		return err
	}
	r, err := readReceipt(p.receiptPath(path))
	if err != nil {
		return err
	}
	if err := p.revert(r, file); err != nil {
		return err
	}
	entry, err := p.gatewayEntry(h, file)
	if entry != nil {
		err = file.Remove(entry.Key...)
	}
	if err != nil {
		return err
	}
	if !file.Changed() {
		p.note("Patchbay is not in %s.", path)
	}
	if r.File != "" {
		p.after = func() error { return p.discard(r) }
	}
	return nil
}

func (p *Plan) revert(r *receipt, hostFile *draft) error {
	_, _ = p.parse() // to learn its credentials, which the diff must not show
	sharer := p.sharer(r)
	for _, u := range slices.Backward(r.Undos) {
		d, err := p.open(u.File)
		if err != nil {
			return err
		}
		if u.Own && sharer != "" {
			p.note("Patchbay keeps its copy of the servers, because %s uses it too.", sharer)
			continue
		}
		kept, err := d.revert(u)
		if err != nil {
			return err
		}
		for _, key := range kept {
			if d != hostFile || key[1] != entryName {
				p.note("%s in %s was changed after the install, and is left as it is.", strings.Join(key, "."), d.Path)
			}
		}
	}
	for _, m := range r.Moves {
		p.report(Outcome{Name: m.Name, From: r.Host, Status: Restored})
	}
	return nil
}

// sharer returns another host that has moved one of the same servers, or "".
func (p *Plan) sharer(r *receipt) string {
	for _, other := range p.receipts() {
		for _, theirs := range other.Moves {
			if other.File != r.File && slices.ContainsFunc(r.Moves, func(m move) bool { return m.Table == theirs.Table }) {
				return other.Host
			}
		}
	}
	return ""
}

// discard deletes a receipt, and the secrets that were made with it and are no longer used.
func (p *Plan) discard(r *receipt) error {
	var errs []error
	for _, name := range r.Secrets {
		used := slices.ContainsFunc(p.drafts, func(d *draft) bool { return refersTo(d.Text, name) })
		if !used && slices.Contains(p.opts.Vault.Names(), name) {
			errs = append(errs, p.opts.Vault.Remove(name))
		}
	}
	return errors.Join(append(errs, os.Remove(p.receiptPath(r.File)))...)
}
