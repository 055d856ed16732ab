package setup

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/secret"
	"github.com/patchbay/patchbay/internal/text"
)

func reference(name string) string { return "${secret:" + name + "}" }

func refersTo(text, name string) bool { return strings.Contains(text, reference(name)) }

// withSecrets returns s with a reference in place of each credential.
func (p *Plan) withSecrets(s *config.Server) *config.Server {
	s = s.Clone()
	credentials, table := s.Credentials(), string(s.Entry().Value())
	slices.SortStableFunc(credentials, func(a, b config.Credential) int { return len(b.Value) - len(a.Value) })
	var pairs []string
	for _, c := range credentials {
		ref := reference(p.keep(s.Name, c))
		if password := ":" + c.Value + "@"; strings.Contains(table, password) { // it may be a word such as postgres
			pairs = append(pairs, password, ":"+ref+"@")
		} else {
			pairs = append(pairs, c.Value, ref)
		}
	}
	s.ReplaceText(strings.NewReplacer(pairs...).Replace)
	return s
}

// keep returns the name of a secret that holds c. It never overwrites another.
func (p *Plan) keep(server string, c config.Credential) string {
	base := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(server+" "+c.Key), "-")
	base = text.Head(strings.TrimLeft(base, "-"), 100)
	for name, n := base, 2; ; name, n = base+"-"+strconv.Itoa(n), n+1 {
		switch value, err := p.source().Secret(name); {
		case err == nil && value == c.Value:
			return name
		case errors.Is(err, secret.ErrNotFound), n > 100: // storing it will say what is wrong with the vault
			p.secrets[name] = c.Value
			return name
		}
	}
}

// revealed returns s with the values of its secrets, for comparing.
func (p *Plan) revealed(s *config.Server) *config.Server {
	s = s.Clone()
	references := regexp.MustCompile(`\$\{secret:[^}]+\}`)
	s.ReplaceText(func(text string) string {
		return references.ReplaceAllStringFunc(text, func(ref string) string {
			if value, err := p.source().Secret(ref[len("${secret:") : len(ref)-1]); err == nil {
				return value
			}
			return ref
		})
	})
	return s
}
