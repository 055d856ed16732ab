package config_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/config"
)

func FuzzStrict(f *testing.F) {
	for _, seed := range []string{`{}`, `{"a":[1,],}`, "{} // ,", "/* a\r\nb */{}", `{"//":",}"/**/}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := config.ParseDocument("c.json", []byte(text))
		if err != nil || !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "/") {
			return
		}
		flaw := doc.Strict(false)
		if (flaw == nil) != json.Valid([]byte(text)) || flaw == nil && doc.Strict(true) != nil {
			t.Errorf("Strict says %v of %q", flaw, text)
		}
	})
}
