package cli

import "testing"

func TestBuiltByGoRun(t *testing.T) {
	for path, want := range map[string]bool{
		"/tmp/go-build2718281828/b001/exe/patchbay":                                             true,
		`C:\Users\ann\AppData\Local\Temp\go-build314\b001\exe\patchbay.exe`:                     true,
		"/cache/b2/b2078be9f7f8b1e7713008e863c9bcb15ebf7c6c6be170b9022b90847f92c1dc-d/patchbay": true,
		"/home/ann/go/bin/patchbay":                                                             false,
		"/home/ann/go-build/patchbay":                                                           false,
	} {
		if got := builtByGoRun(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}
