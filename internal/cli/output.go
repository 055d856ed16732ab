package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

// print writes data, and ends its last line. A terminal is shown control codes
// and does not obey them; a pipe gets every byte.
func (a *app) print(s string) error {
	if term.Is(a.stdout) {
		s = term.Safe(s)
	}
	if s != "" && !strings.HasSuffix(s, "\n") {
		s += "\n"
	}
	_, err := io.WriteString(a.stdout, s)
	return err
}

func (a *app) printJSON(v any) error { return a.print(string(rawjson.Indent(rawjson.Of(v)))) }

// note tells the person something that is not the command's data.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.stderr, term.Safe(strings.TrimSpace(fmt.Sprintf(format, args...))))
}

// printTable aligns rows, with one line for each. On a terminal the last column is cut to fit.
func (a *app) printTable(rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if row[i] = term.Safe(text.OneLine(row[i])); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], term.Width(row[i]))
		}
	}
	columns, _ := term.Size(a.stdout)
	fit := term.Is(a.stdout)
	var table strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row[:len(row)-1] {
			line += cell + strings.Repeat(" ", widths[i]-term.Width(cell)+2)
		}
		last := row[len(row)-1]
		if fit {
			last = term.Fit(last, max(columns-term.Width(line), 31))
		}
		table.WriteString(strings.TrimRight(line+last, " ") + "\n")
	}
	return a.print(table.String())
}

// plainLog shows what packages log as sentences on stderr.
type plainLog struct {
	app   *app
	attrs []slog.Attr
}

func (plainLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (l plainLog) WithGroup(string) slog.Handler                  { return l }

func (l plainLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return plainLog{l.app, append(attrs, l.attrs...)}
}

func (l plainLog) Handle(_ context.Context, record slog.Record) error {
	line := record.Message
	record.AddAttrs(l.attrs...)
	for attr := range record.Attrs {
		line += " " + attr.String()
	}
	l.app.note("patchbay: %s", line)
	return nil
}
