package secret

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/patchbay/patchbay/internal/rawjson"
)

func TestASecretSurvivesNoEncoding(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(5, 6)), []rune(`abcXYZ019-_./+=<&"\ 汉😀`)
	draw := func(n int) string {
		runes := make([]rune, n)
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(runes)
	}
	for range 2000 {
		secret := draw(8 + random.IntN(20))
		masker := NewMasker([]string{secret, draw(12)})
		for _, spelt := range []string{secret, url.QueryEscape(secret), strings.Trim(string(rawjson.Quote("x"+secret+"x")), `"`)} {
			text := draw(5) + spelt + draw(5)
			encoded, _ := json.Marshal([]any{json.Number("9007199254740993"), text}) // escapes < and &
			var masked []json.RawMessage
			if err := json.Unmarshal(masker.JSON(encoded), &masked); err != nil || string(masked[0]) != "9007199254740993" {
				t.Fatalf("%s became %s", encoded, masker.JSON(encoded))
			}
			for _, got := range []string{rawjson.Unquote(rawjson.Value(masked[1])), masker.Text(text)} {
				if strings.Contains(got, spelt) || !strings.Contains(got, Mask) {
					t.Fatalf("the secret %q is in %q", secret, got)
				}
			}
		}
	}
}

func TestAShortSecretIsMaskedOnlyAsAWord(t *testing.T) {
	got := NewMasker([]string{"text"}).JSON(rawjson.Value(`{"type":"text","text":"context u:text@h"}`))
	if want := `{"type":"text","text":"context u:` + Mask + `@h"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestVault(t *testing.T) {
	for want, mock := range map[string]func(){"keyring": keyring.MockInit, ".secret": func() { keyring.MockInitWithError(errors.New("no keyring")) }} {
		mock()
		v := Vault{Dir: t.TempDir()}
		if where, err := v.Set("a", "value"); err != nil || !strings.HasSuffix(where, want) {
			t.Fatalf("stored in %q: %v", where, err)
		}
		if !slices.Equal(v.Values(), []string{"value"}) {
			t.Errorf("got %q", v.Values())
		}
		if _, err := v.Set("../a", "value"); err == nil {
			t.Error("a path was taken as a name")
		}
		if err := v.Remove("a"); err != nil {
			t.Error(err)
		}
		if _, err := v.Get("a"); !errors.Is(err, ErrNotFound) {
			t.Errorf("after its removal: %v", err)
		}
	}
}
