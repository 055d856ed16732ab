package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/patchbay/patchbay/"

// layers lists the packages from the bottom up, as docs/architecture.md draws
// them. A package's subfolders share its layer.
var layers = []string{
	0: "atomicfile confine glob proc rawjson sandbox schema search term testpeer text weburl",
	1: "auth call config dialect edit embed lineedit markdown secret store tool wire",
	2: "approval audit catalog conversation finder hosts model oauth paging pin policy prompt servers upstream",
	3: "gateway",
	4: "agent chat console doctor eval lint serve setup",
	5: "cli",
	6: "bench cmd e2e examples",
}

func layerOf(t *testing.T, path string) int {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, module), "internal/"), "/")
	for layer, names := range layers {
		if strings.Contains(" "+names+" ", " "+name+" ") {
			return layer
		}
	}
	t.Fatalf("%s is in no layer. Add it to this test and to docs/architecture.md.", path)
	return 0
}

func TestLayers(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		importer := fields[0]
		highest := layerOf(t, importer)
		public := strings.HasPrefix(importer, module+"tool")
		for _, imported := range fields[1:] {
			if !strings.HasPrefix(imported, module) || strings.HasPrefix(imported, module+"tool") && public {
				continue
			}
			if layer := layerOf(t, imported); layer > highest || public && layer > 0 {
				t.Errorf("%s imports %s, from layer %d", importer, imported, layer)
			}
		}
	}
}
