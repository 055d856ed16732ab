package chat

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"github.com/patchbay/patchbay/internal/atomicfile"
	"github.com/patchbay/patchbay/internal/rawjson"
)

const (
	maxHistory      = 500
	maxHistoryBytes = 16 << 10 // of one message; a longer one was pasted
)

// loadHistory returns the messages in file, which has a JSON string on each line.
func loadHistory(file string) (messages []string, err error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range bytes.Lines(data) {
		if message := rawjson.Unquote(bytes.TrimSpace(line)); message != "" {
			messages = append(messages, message)
		}
	}
	return messages, err
}

// addHistory reads file anew, since other chats add to it too.
func addHistory(file, message string) error {
	messages, err := loadHistory(file)
	if n := len(messages); err != nil || len(message) > maxHistoryBytes || n > 0 && messages[n-1] == message {
		return err
	}
	var data []byte
	for _, m := range append(messages[max(len(messages)-maxHistory+1, 0):], message) {
		data = append(append(data, rawjson.Quote(m)...), '\n')
	}
	return atomicfile.Write(file, data, 0o600)
}
