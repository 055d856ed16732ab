// Package conversation keeps the agent's conversations in the store, with the
// time and tokens of each step.
package conversation

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/store"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	idChars    = 10
	titleChars = 80
)

// ErrNotFound says that there is no such conversation.
var ErrNotFound = errors.New("there is no such conversation")

// A Conversation is a growing list of entries. The zero value is a new one.
type Conversation struct {
	// ID is empty until the conversation is saved.
	ID      string  `json:"id"`
	Entries []Entry `json:"entries"`

	saved int // how many of the entries the store has
}

// An Entry is a question, a reply of the model or the result of one call.
type Entry struct {
	Message model.Message `json:"message"`
	// Name is that of the model or the tool.
	Name string `json:"name,omitzero"`
	// Time is when the step began. Calls that ran in parallel overlap.
	Time     time.Time   `json:"time"`
	Duration Duration    `json:"ms"`
	Usage    model.Usage `json:"usage,omitzero"`
	// AddedTools are those that the model is offered from here on, where there
	// are too many to offer all.
	AddedTools []string `json:"added_tools,omitzero"`
}

// A Duration is written in JSON as milliseconds.
type Duration time.Duration

// MarshalJSON implements json.Marshaler.
func (d Duration) MarshalJSON() ([]byte, error) {
	return rawjson.Of(float64(time.Duration(d).Microseconds()) / 1000), nil
}

// A Summary describes a saved conversation.
type Summary struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	Entries int       `json:"entries"`
}

// An Archive is one user's conversations.
type Archive struct {
	Store *store.Store
	// Who is empty for the person who runs Patchbay.
	Who string
	// Keep is how long an untouched conversation is kept. Zero is for ever.
	Keep time.Duration
}

// Save writes the entries that were added to c. If another process has gone on
// with the same conversation, or it has expired, c is saved whole under a new ID.
func (a Archive) Save(ctx context.Context, c *Conversation) error {
	if c.saved == len(c.Entries) {
		return nil
	}
	id, from := c.ID, c.saved
	err := a.Store.Atomically(ctx, func(ctx context.Context) error {
		extended, err := a.Store.Exec(ctx, `UPDATE conversations SET entries = ?, updated = ? WHERE id = ? AND entries = ?`,
			len(c.Entries), time.Now().UnixMicro(), id, from)
		if err == nil && extended == 0 {
			id, from = strings.ToLower(rand.Text()[:idChars]), 0
			err = a.create(ctx, id, c.Entries)
		}
		for i := from; i < len(c.Entries) && err == nil; i++ {
			e := c.Entries[i]
			_, err = a.Store.Exec(ctx, `INSERT INTO conversation_entries
				(conversation, position, time, duration, name, input_tokens, cached_tokens, output_tokens, message, added_tools)
				VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				id, i, e.Time.UnixMicro(), time.Duration(e.Duration).Microseconds(), storable(e.Name), e.Usage.Input, e.Usage.Cached, e.Usage.Output,
				string(rawjson.Of(e.Message)), string(rawjson.Of(e.AddedTools)))
		}
		return err
	})
	if err == nil {
		c.ID, c.saved = id, len(c.Entries)
	}
	return err
}

// storable removes what PostgreSQL refuses in text.
func storable(s string) string { return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", ""), "") }

// create adds a conversation, and removes those that have expired.
func (a Archive) create(ctx context.Context, id string, entries []Entry) error {
	now := time.Now()
	if a.Keep > 0 {
		for _, query := range []string{
			`DELETE FROM conversation_entries WHERE conversation IN (SELECT id FROM conversations WHERE updated < ?)`,
			`DELETE FROM conversations WHERE updated < ?`,
		} {
			if _, err := a.Store.Exec(ctx, query, now.Add(-a.Keep).UnixMicro()); err != nil {
				return err
			}
		}
	}
	question, _, _ := strings.Cut(entries[0].Message.Text, "\n\n") // what follows is attached
	_, err := a.Store.Exec(ctx, `INSERT INTO conversations (id, who, title, started, updated, entries) VALUES (?, ?, ?, ?, ?, ?)`,
		id, a.Who, storable(text.OneLine(text.Clip(question, titleChars))), entries[0].Time.UnixMicro(), now.UnixMicro(), len(entries))
	return err
}

// List returns up to limit conversations, the one last used first.
func (a Archive) List(ctx context.Context, limit int) ([]Summary, error) {
	return store.All(ctx, a.Store, func(s *Summary) []any {
		return []any{&s.ID, &s.Title, store.Time(&s.Started), store.Time(&s.Updated), &s.Entries}
	}, `SELECT id, title, started, updated, entries FROM conversations WHERE who = ? ORDER BY updated DESC LIMIT ?`, a.Who, limit)
}

// Load returns the conversation with the given ID, or with "" the one last used.
func (a Archive) Load(ctx context.Context, id string) (*Conversation, error) {
	if id == "" {
		latest, err := a.List(ctx, 1)
		if err != nil {
			return nil, err
		}
		if len(latest) == 0 {
			return nil, ErrNotFound
		}
		id = latest[0].ID
	}
	c := &Conversation{ID: id}
	err := a.Store.Each(ctx, func(rows *sql.Rows) error {
		var e Entry
		var message, added []byte
		err := rows.Scan(store.Time(&e.Time), &e.Duration, &e.Name, &e.Usage.Input, &e.Usage.Cached, &e.Usage.Output, &message, &added)
		if err == nil {
			err = errors.Join(rawjson.Decode(message, &e.Message), rawjson.Decode(added, &e.AddedTools))
		}
		if err != nil {
			return fmt.Errorf("conversation %s cannot be read: %w", id, err)
		}
		e.Duration *= Duration(time.Microsecond)
		c.Entries = append(c.Entries, e)
		return nil
	}, `SELECT time, duration, name, input_tokens, cached_tokens, output_tokens, message, added_tools
		FROM conversation_entries JOIN conversations ON id = conversation WHERE id = ? AND who = ? ORDER BY position`, id, a.Who)
	if c.saved = len(c.Entries); err == nil && c.saved == 0 {
		err = ErrNotFound
	}
	return c, err
}
