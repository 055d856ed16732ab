package system

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

func TestGetInfo(t *testing.T) {
	result, err := New().Handle(t.Context(), &tool.Request{Method: "tools/call", Name: "get_info"})
	if err != nil {
		t.Fatal(err)
	}
	facts := rawjson.Object(result).Object("structuredContent")
	for key := range strings.FieldsSeq("system node release version machine processor platform runtime_version cpu_count memory_bytes") {
		if value := string(facts.Get(key)); value == "" || value == `""` || value == "0" {
			t.Errorf("%s is empty in %s", key, result)
		}
	}
	host, _ := os.Hostname()
	if !strings.EqualFold(facts.Text("system"), runtime.GOOS) || facts.Text("node") != host {
		t.Errorf("got %s, want %s on %s", result, runtime.GOOS, host)
	}
}
