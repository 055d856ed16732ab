package conversation_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/patchbay/patchbay/internal/conversation"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/store"
)

func archive(t *testing.T) conversation.Archive {
	s := store.At(filepath.Join(t.TempDir(), "store.db"))
	t.Cleanup(func() { _ = s.Close() })
	return conversation.Archive{Store: s}
}

func say(t *testing.T, a conversation.Archive, c *conversation.Conversation, text string) *conversation.Conversation {
	t.Helper()
	c.Entries = append(c.Entries, conversation.Entry{
		Message: model.Message{Role: model.FromModel, Text: text, Native: &model.Native{Items: []rawjson.Value{rawjson.Value(`{"z":9007199254740993,"a":1}`)}}},
		Name:    "m", Time: time.UnixMicro(1e15), Duration: conversation.Duration(1500 * time.Microsecond), Usage: model.Usage{Input: 3, Cached: 2, Output: 1}, AddedTools: []string{"t"},
	})
	if err := a.Save(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	return c
}

func expect(t *testing.T, a conversation.Archive, id string, want *conversation.Conversation) *conversation.Conversation {
	t.Helper()
	got, err := a.Load(t.Context(), id)
	if err != nil || string(rawjson.Of(got)) != string(rawjson.Of(want)) {
		t.Fatalf("got %s, %v\nwant %s", rawjson.Of(got), err, rawjson.Of(want))
	}
	return got
}

func TestSavedAsItGoes(t *testing.T) {
	a := archive(t)
	first := say(t, a, &conversation.Conversation{}, "你好\x00\n\nattached")
	second := say(t, a, &conversation.Conversation{}, "other")
	expect(t, a, second.ID, second)
	time.Sleep(20 * time.Millisecond) // longer than a tick of Windows' clock
	expect(t, a, "", say(t, a, first, "more"))
	if list, err := a.List(t.Context(), 10); err != nil || len(list) != 2 || list[0].Title != "你好" || list[0].Entries != 2 {
		t.Errorf("the list is %+v, %v", list, err)
	}
}

func TestTwoProcessesGoOnWithOneConversation(t *testing.T) {
	a := archive(t)
	mine := say(t, a, &conversation.Conversation{}, "start")
	theirs := expect(t, a, mine.ID, mine)
	say(t, a, theirs, "theirs")
	say(t, a, mine, "mine")
	expect(t, a, mine.ID, mine)
	expect(t, a, theirs.ID, theirs)
}

func TestOthersAndExpiredAreNotFound(t *testing.T) {
	a := archive(t)
	old := say(t, a, &conversation.Conversation{}, "old")
	if _, err := (conversation.Archive{Store: a.Store, Who: "other"}).Load(t.Context(), old.ID); !errors.Is(err, conversation.ErrNotFound) {
		t.Errorf("another user got %v", err)
	}
	a.Keep = time.Millisecond
	time.Sleep(20 * time.Millisecond)
	say(t, a, &conversation.Conversation{}, "new")
	if _, err := a.Load(t.Context(), old.ID); !errors.Is(err, conversation.ErrNotFound) {
		t.Errorf("an expired conversation gave %v", err)
	}
}
