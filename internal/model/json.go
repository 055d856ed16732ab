package model

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// typed starts an object as most in these APIs start.
func typed(kind string) rawjson.Object { return rawjson.Object{}.WithText("type", kind) }

func from(role Role) rawjson.Object { return rawjson.Object{}.WithText("role", string(role)) }

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// replayable returns a call's arguments as they can be sent back. Servers that
// parse the history refuse a whole request over arguments that are not an object.
func replayable(arguments string) string {
	if rawjson.AsObject(rawjson.Value(arguments)) == nil {
		return "{}"
	}
	return arguments
}

// portableID returns a call's id in a form that every API takes, since a
// conversation may go on with another provider than it began with.
func portableID(id string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if id != "" && len(id) <= 40 && strings.Trim(id, plain) == "" {
		return id
	}
	return fmt.Sprintf("call_%08x", crc32.ChecksumIEEE([]byte(id)))
}

// callIDs remembers the id under which each call was sent, for its result.
type callIDs map[string]string

func (ids callIDs) note(m Message) {
	for _, call := range m.Calls {
		if ids[call.ID] = call.ID; m.Native == nil {
			ids[call.ID] = portableID(call.ID)
		}
	}
}

// resultText returns a tool's text for an API that has no mark for failure.
func resultText(m Message) string {
	if m.Failed {
		return "Error: " + m.Text
	}
	return m.Text
}
