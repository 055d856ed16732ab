package tool

import "testing"

func TestOnLoopbackByDefault(t *testing.T) {
	for addr, want := range map[string]string{
		":8080": "127.0.0.1:8080", "8080": "127.0.0.1:8080", "[::1]:80": "[::1]:80", "0.0.0.0:80": "0.0.0.0:80",
	} {
		if got := onLoopbackByDefault(addr); got != want {
			t.Errorf("%s listens on %s, want %s", addr, got, want)
		}
	}
}
