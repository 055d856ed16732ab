package confine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// credentials are hidden by default.
const credentials = `
	.env .env.* *.env .envrc .dev.vars !.env.example !.env.sample !.env.template
	.ssh .gnupg .aws .azure .kube .password-store .config/gcloud .config/gh .docker/config.json
	id_rsa* id_dsa* id_ecdsa* id_ed25519* !id_*.pub *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx
	.netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .vault-token .git-credentials .git/config
	credentials.json .credentials.json credentials.toml .codex/auth.json *.tfstate *.tfstate.backup *.patchbay.bak`

// A veil knows what is out of reach inside the roots.
type veil struct {
	roots   []root
	private []string // folded
	// rules holds, for each last byte of a name, the rules that could match it, strongest first.
	rules [256][]*hideRule
}

type hideRule struct {
	Glob
	text    string // as it was written
	unhides bool
	private bool
}

func newVeil(opts Options, roots []root) *veil {
	v := &veil{roots: roots}
	for _, path := range opts.Private {
		for _, path := range slices.Compact([]string{fold(path), fold(follow(path))}) {
			v.private = append(v.private, path)
			v.add(&hideRule{Glob: compile(escape(path, globSyntax)), private: true})
		}
	}
	for _, text := range slices.Backward(append(strings.Fields(credentials), opts.Hide...)) {
		pattern, unhides := strings.CutPrefix(text, "!")
		for _, r := range roots {
			if rel, ok := within(r.given, pattern); ok {
				pattern = filepath.Join(r.real, rel)
			}
		}
		pattern = strings.Trim(strings.TrimPrefix(fold(pattern), "./"), "/")
		if strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		v.add(&hideRule{Glob: compile(pattern), text: text, unhides: unhides})
	}
	return v
}

func (v *veil) add(r *hideRule) {
	for last := range v.rules {
		if r.suffix == "" || r.suffix[len(r.suffix)-1] == byte(last) {
			v.rules[last] = append(v.rules[last], r)
		}
	}
}

// hides returns the rule that hides the entry name of the folder dir, or nil.
func (v *veil) hides(dir, name string) *hideRule {
	if name = foldName(name); name == "" {
		return nil
	}
	for _, r := range v.rules[name[len(name)-1]] {
		if (r.prefix == "" || r.prefix[0] == name[0]) && r.admits(name) && r.matches(fold(join(dir, name)), name) {
			if r.unhides {
				return nil
			}
			return r
		}
	}
	return nil
}

// covers returns the rule that hides path or a folder above it, or nil. A root
// was named on purpose, so only the names below one are matched against globs.
func (v *veil) covers(path string) *hideRule {
	folded := fold(path)
	if slices.ContainsFunc(v.private, func(private string) bool { return holds(private, folded) }) {
		return &hideRule{private: true}
	}
	for !slices.ContainsFunc(v.roots, func(r root) bool { return path == r.real || path == r.given }) {
		dir := filepath.Dir(path)
		if dir == path {
			break
		}
		if r := v.hides(dir, filepath.Base(path)); r != nil {
			return r
		}
		path = dir
	}
	return nil
}

// holds reports whether one folded path is another or a folder above it.
func holds(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

func (r *hideRule) refusal(name string) error {
	if r.private {
		return fmt.Errorf("%s is Patchbay's own configuration or state, which no tool can reach. Ask the user to open it.", name)
	}
	return fmt.Errorf("%s is hidden: it matches %q in `hide`, which keeps credentials from models. The user can allow it with hide = [%q].",
		name, r.text, "!"+r.text)
}

// escape puts a backslash before each of the special characters in s.
func escape(s, special string) string {
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte(special, s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// join is [filepath.Join] for a clean folder and one name, without the cleaning.
func join(dir, name string) string { return strings.TrimSuffix(dir, separator) + separator + name }
