package config

import (
	"errors"
	"slices"
	"strings"
)

// Each trial of a correction reads the whole file again.
const maxCorrectedLine, maxCorrectedFile = 1000, 4 << 20

// corrected runs read, and adds the corrected line to a fault that it finds.
func corrected[T any](d *Document, read func(*Document) (T, error)) (T, error) {
	result, err := read(d)
	return result, d.correct(err, func(trial *Document) error {
		if trial.read() != nil {
			return err
		}
		_, err := read(trial)
		return err
	})
}

// correct tries the usual slips on a fault's line, or on the line that should
// have led into it, and keeps the first correction that retry accepts.
func (d *Document) correct(err error, retry func(*Document) error) error {
	fault, ok := errors.AsType[*Error](err)
	if !ok || fault.Line == 0 || fault.Corrected != "" || len(d.data) > maxCorrectedFile {
		return err
	}
	try := func(n int, line string) bool {
		start, end := d.span(n)
		if len(line) > maxCorrectedLine || line == d.line(n) {
			return false
		}
		trial := &Document{File: d.File, JSON: d.JSON, data: slices.Concat(d.data[:start], []byte(line), d.data[end:])}
		// The next fault must lie beyond the next line, or the trial may only have moved this one.
		if next, ok := errors.AsType[*Error](retry(trial)); ok && next.Line >= n && next.Line <= fault.Line+1 && !d.slipsAlone(next.Line, fault.Line) {
			return false
		}
		if n != fault.Line {
			*fault = *d.errorAtOffset(end, "a comma is missing at the end of the line")
		}
		fault.Corrected = Redact(strings.TrimSpace(line))
		return true
	}
	above := fault.Line - 1
	for above > 1 && strings.TrimSpace(d.line(above)) == "" {
		above--
	}
	if above > 0 && try(above, d.line(above)+",") {
		return fault
	}
	// Slips come together, as in a line pasted from Python, so each is tried alone and on top of the others.
	line := d.line(fault.Line)
	if len(line) > maxCorrectedLine {
		return fault
	}
	all := line
	for _, s := range slips(d.JSON) {
		if all = s.fix(all); try(fault.Line, s.fix(line)) || try(fault.Line, all) {
			fault.Cause = s.cause
			break
		}
	}
	return fault
}

// slipsAlone reports whether line n, the one after a fault's, has a slip of its own.
func (d *Document) slipsAlone(n, faultLine int) bool {
	line := d.line(n)
	return n > faultLine && slices.ContainsFunc(slips(d.JSON), func(s slip) bool { return s.sure && s.fix(line) != line })
}
