package upstream

import (
	"strconv"
	"testing"
)

func TestOneUsersTasksPushOutOnlyTheirOwn(t *testing.T) {
	var owners taskOwners
	owners.claim("kept", "b")
	owners.claim("kept", "a")
	for i := range maxTasks + 1 {
		owners.claim(strconv.Itoa(i), "b")
	}
	for id, want := range map[string]string{"kept": "a", "0": "", "1": "b", strconv.Itoa(maxTasks): "b"} {
		if got, _ := owners.of(id); got != want {
			t.Errorf("task %s belongs to %q, want %q", id, got, want)
		}
	}
}
