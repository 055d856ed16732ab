// Package pin remembers each tool's definition as it was first seen or last
// approved, so that a server cannot change what a tool claims unnoticed.
package pin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/store"
)

// A Board holds the pins of one config's servers.
type Board struct {
	Store *store.Store
	// Config is the config's scope. Two configs may each have a server of the same name.
	Config string
}

// A Change is a tool that differs from its pin.
type Change struct {
	ID     string    `json:"id"`
	Server string    `json:"server"`
	Tool   string    `json:"tool"`
	Time   time.Time `json:"time"`
	Diff   string    `json:"diff"`

	approved, latest string
}

// pinned returns the part of a definition that a model or a host acts on.
func pinned(definition rawjson.Object) string {
	part := slices.DeleteFunc(slices.Clone(definition), func(m rawjson.Member) bool {
		return !slices.Contains([]string{"title", "description", "inputSchema", "outputSchema", "annotations"}, m.Name)
	})
	return string(rawjson.Canonical(part.Value()))
}

func (c *Change) fields() []any {
	return []any{&c.Server, &c.Tool, store.Time(&c.Time), &c.approved, &c.latest}
}

// Check pins the tools that are new, and records how the others have changed.
// It returns the approved definition of each one that differs, by its name.
func (b Board) Check(ctx context.Context, server string, tools []rawjson.Object) (map[string]rawjson.Object, error) {
	rows, err := store.All(ctx, b.Store, (*Change).fields,
		`SELECT server, tool, time, approved, latest FROM pins WHERE config = ? AND server = ?`, b.Config, server)
	if err != nil {
		return nil, err
	}
	pins := make(map[string]Change, len(rows))
	for _, row := range rows {
		pins[row.Tool] = row
	}
	changed, unrecorded, seen := map[string]rawjson.Object{}, map[string]string{}, map[string]bool{}
	for _, definition := range tools {
		name, latest := definition.Text("name"), pinned(definition)
		if seen[name] { // the catalog too takes only the first
			continue
		}
		pin, known := pins[name]
		if seen[name] = true; known && pin.approved != latest {
			changed[name] = rawjson.AsObject(rawjson.Value(pin.approved))
		}
		if pin.latest != latest {
			unrecorded[name] = latest
		}
	}
	if len(unrecorded) == 0 {
		return changed, nil
	}
	return changed, b.Store.InTurn(ctx, func(ctx context.Context) error {
		for name, latest := range unrecorded {
			if _, err := b.Store.Exec(ctx, `INSERT INTO pins (config, server, tool, approved, latest, time) VALUES (?, ?, ?, ?, ?, ?)
				ON CONFLICT (config, server, tool) DO UPDATE SET latest = excluded.latest, time = excluded.time`,
				b.Config, server, name, latest, latest, time.Now().UnixMicro()); err != nil {
				return err
			}
		}
		return nil
	})
}

// ID returns the name under which a tool's change is approved.
func ID(server, tool string) string { return server + "/" + tool }

// Changes returns the changes that have not been approved.
func (b Board) Changes(ctx context.Context) ([]Change, error) {
	changes, err := store.All(ctx, b.Store, (*Change).fields,
		`SELECT server, tool, time, approved, latest FROM pins WHERE config = ? AND approved <> latest ORDER BY server, tool`, b.Config)
	laidOut := func(definition string) string { return string(rawjson.Indent(rawjson.Value(definition))) + "\n" }
	for i, c := range changes {
		changes[i].ID, changes[i].Diff = ID(c.Server, c.Tool), udiff.Unified("approved", "now", laidOut(c.approved), laidOut(c.latest))
	}
	return changes, err
}

// Approve pins the definition that a person was shown.
func (b Board) Approve(ctx context.Context, c Change) error {
	n, err := b.Store.Exec(ctx, `UPDATE pins SET approved = latest WHERE config = ? AND server = ? AND tool = ? AND latest = ?`,
		b.Config, c.Server, c.Tool, c.latest)
	if n == 0 && err == nil {
		return fmt.Errorf("%s has changed again meanwhile, so nothing was approved. Look at it again", c.ID)
	}
	return err
}
