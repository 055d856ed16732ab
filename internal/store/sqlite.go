package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

const busyTimeout = 10 * time.Second

// sqlite is the engine of a store on this machine. It is the database's file.
type sqlite string

func (s sqlite) String() string { return string(s) }
func (sqlite) bind([]any)       {}

// translate spares an insert of many rows the journal that would undo it alone, which is a copy of
// each page that it touches. Such an insert runs in a transaction, and its failure undoes that whole.
func (sqlite) translate(query string) string {
	return strings.Replace(query, "INSERT INTO", "INSERT OR FAIL INTO", 1)
}

// limit has nothing to add to the busy timeout.
func (sqlite) limit(ctx context.Context) (context.Context, context.CancelFunc) { return ctx, func() {} }

// takeTurn has nothing to do, since every transaction locks the file as it begins.
func (sqlite) takeTurn(context.Context, *sql.Tx) error { return nil }

func (s sqlite) open() (*sql.DB, error) {
	file := string(s)
	if err := createPrivate(file); err != nil {
		return nil, err
	}
	// modeof gives the journal files the database's mode. SQLite does not read + as a space.
	modeOf := strings.ReplaceAll(url.QueryEscape(file), "+", "%20")
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(file), RawQuery: "_txlock=immediate&modeof=" + modeOf}
	db, err := driver.Open(name.String(), configure)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	return db, nil
}

func createPrivate(file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// configure sets up a connection. With a write-ahead log and normal syncing, a
// commit survives the death of the process without waiting for the disk.
func configure(conn *sqlite3.Conn) error {
	if err := conn.BusyTimeout(busyTimeout); err != nil {
		return err
	}
	// Processes that all switch a new file to WAL are not made to wait by the busy timeout.
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		err := conn.Exec(`PRAGMA journal_mode = wal; PRAGMA synchronous = normal; PRAGMA journal_size_limit = 16777216`)
		if !errors.Is(err, sqlite3.BUSY) || time.Since(start) > busyTimeout {
			return err
		}
	}
}

func (sqlite) remedy(err error) string {
	switch {
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		return "It is damaged, and was left as it is. Move it away to start a new one"
	case errors.Is(err, sqlite3.BUSY):
		return "Another program holds it locked. Close that program"
	}
	return "Check that its disk has room and that its folder can be written, or set PATCHBAY_HOME to another folder"
}
