package docs

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/patchbay/patchbay/internal/servers/docs/passage"
)

// indexFormat is part of an index's name. Raise it with any change to the
// tables, to how documents are split, or to the terms of a word.
const indexFormat = 1

const tables = `
CREATE TABLE IF NOT EXISTS files (
	name TEXT PRIMARY KEY, stamp TEXT, settled INTEGER, digest TEXT, problem TEXT
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS passages (
	id INTEGER PRIMARY KEY, file TEXT, meaning INTEGER, place TEXT, heading TEXT, text TEXT
);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
CREATE INDEX IF NOT EXISTS passages_by_meaning ON passages (meaning);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (
	title, heading, body, tokenize = ascii, content = '', contentless_delete = 1
);
INSERT INTO terms (terms, rank) VALUES ('hashsize', 33554432); -- a batch makes one segment, not many to merge
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, meaning INTEGER UNIQUE, scale REAL, vector BLOB);
PRAGMA user_version = 1;`

// An index is one connection to the index file. None is kept between searches,
// so an idle server holds no memory and the cache may be deleted at any time.
type index struct{ *sql.DB }

func openIndex(ctx context.Context, file string) (index, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return index{}, err
	}
	db, err := driver.Open("file:"+url.PathEscape(file)+"?_pragma=busy_timeout(30000)&_pragma=synchronous(normal)", fts5.Register)
	if err != nil {
		return index{}, err
	}
	db.SetMaxOpenConns(1)
	x, made := index{db}, false
	if err = x.QueryRowContext(ctx, "PRAGMA user_version").Scan(&made); err == nil && !made {
		err = x.create(ctx)
	}
	if err != nil {
		_ = x.Close()
	}
	return x, err
}

func (x index) create(ctx context.Context) error {
	// This fails, without waiting, while another process is doing the same; one success is enough.
	_, _ = x.ExecContext(ctx, "PRAGMA journal_mode = wal")
	_, err := x.ExecContext(ctx, "BEGIN IMMEDIATE;"+tables+"COMMIT")
	return err
}

// A record is what the index knows of a file's version.
type record struct {
	stamp   string
	settled bool   // the same stamp means the same bytes
	digest  string // of the bytes
}

// A document is a change to what the index holds of one file.
type document struct {
	name string
	record
	gone    bool
	same    bool // only the record is new
	problem string
	title   string // terms
	entries []entry
}

// An entry is a passage with its terms.
type entry struct {
	passage.Passage
	headingTerms, bodyTerms string
	meaning                 int64
}

func (x index) records(ctx context.Context) (map[string]record, error) {
	records := map[string]record{}
	var name string
	var r record
	err := each(ctx, x, "SELECT name, stamp, settled, digest FROM files", nil, into{&name, &r.stamp, &r.settled, &r.digest}, func() { records[name] = r })
	return records, err
}

func (x index) problems(ctx context.Context) (all []string, err error) {
	var problem string
	err = each(ctx, x, "SELECT problem FROM files WHERE problem != ''", nil, into{&problem}, func() { all = append(all, problem) })
	return all, err
}

// save makes all of the changes or none.
func (x index) save(ctx context.Context, docs []document) error {
	if len(docs) == 0 {
		return nil
	}
	return x.write(ctx, func(w *writer) {
		// Deletions go first: FTS5 writes a segment each time that row ids stop rising.
		for _, doc := range docs {
			if !doc.same {
				w.remove(doc.name)
			}
		}
		for _, doc := range docs {
			if doc.same {
				w.exec("UPDATE files SET stamp = ?, settled = ? WHERE name = ? AND digest = ?", doc.stamp, doc.settled, doc.name, doc.digest)
			} else if !doc.gone {
				w.add(doc)
			}
		}
	})
}

func (w *writer) remove(name string) {
	if rows, _ := w.exec("DELETE FROM files WHERE name = ?", name); rows > 0 {
		w.exec("DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", name)
		w.exec("DELETE FROM passages WHERE file = ?", name)
	}
}

func (w *writer) add(doc document) {
	w.exec("INSERT INTO files VALUES (?, ?, ?, ?, ?)", doc.name, doc.stamp, doc.settled, doc.digest, doc.problem)
	for _, e := range doc.entries {
		_, id := w.exec("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", doc.name, e.meaning, e.Place, e.Heading, e.Text)
		w.exec("INSERT INTO terms (rowid, title, heading, body) VALUES (?, ?, ?, ?)", id, doc.title, e.headingTerms, e.bodyTerms)
	}
}
