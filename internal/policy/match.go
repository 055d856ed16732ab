package policy

import (
	"context"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

// A candidate is a call that rules are tried on. It works out what they need only if they do.
type candidate struct {
	ctx     context.Context
	req     *call.Request
	preview *tool.Effect
}

func (c *candidate) effect() tool.Effect {
	if c.preview == nil {
		c.preview = new(tool.Effect)
		if previewer, ok := c.req.Target.Upstream.(call.Previewer); ok && c.req.Subject() == call.Tools {
			*c.preview = previewer.Preview(c.ctx, c.req)
		}
	}
	return *c.preview
}

// A condition is one entry of a rule's `when`.
type condition struct {
	argument string
	patterns glob.Set
}

// holds tests the argument. For a list, a rule that restricts needs one item to match, and one that allows needs all.
func (when condition) holds(c *candidate, restricts bool) bool {
	if resolved := c.effect().Resolved[when.argument]; resolved != nil {
		if named := slices.ContainsFunc(resolved, when.patterns.Match); named || !restricts {
			return named
		}
	}
	values := lookUp(c.req.Args, when.argument)
	matches := func(v rawjson.Value) bool {
		if v.Kind() == '0' {
			n, _ := strconv.ParseFloat(string(v), 64)
			return when.patterns.Match(string(v)) || restricts && when.patterns.Match(strconv.FormatFloat(n, 'f', -1, 64))
		}
		return matchesText(when.patterns, rawjson.Plain(v), restricts)
	}
	if restricts {
		return slices.ContainsFunc(values, matches)
	}
	return len(values) > 0 && !slices.ContainsFunc(values, func(v rawjson.Value) bool { return !matches(v) })
}

// lookUp returns the values at a name such as "path" or "options.force", with
// lists flattened. It ignores case, as the JSON decoders of some servers do.
func lookUp(v rawjson.Value, name string) (found []rawjson.Value) {
	if v.Kind() == '[' {
		for _, item := range rawjson.AsArray(v) {
			found = append(found, lookUp(item, name)...)
		}
		return found
	}
	if name == "" {
		return []rawjson.Value{v}
	}
	first, rest, _ := strings.Cut(name, ".")
	for _, member := range rawjson.AsObject(v) {
		if strings.EqualFold(member.Name, name) {
			found = append(found, lookUp(member.Value, "")...)
		} else if strings.EqualFold(member.Name, first) {
			found = append(found, lookUp(member.Value, rest)...)
		}
	}
	return found
}

// matchesText tests text that may be a path or a URL. Cleaning can make other
// text, such as SQL, look like something else, so to be allowed that must match both ways.
func matchesText(patterns glob.Set, s string, restricts bool) bool {
	cleaned, isPath := clean(s)
	if restricts {
		return patterns.Match(s) || patterns.Match(cleaned) || patterns.Match(cleaned+"/")
	}
	return patterns.Match(cleaned) && (isPath || patterns.Match(s))
}

// clean resolves the dots in a path or in a URL's path, and reports whether s is surely one of those.
func clean(s string) (cleaned string, sure bool) {
	if u, err := url.Parse(s); err == nil && len(u.Scheme) > 1 && strings.HasPrefix(s[len(u.Scheme):], ":/") {
		if cleaned = u.Scheme + "://" + u.Host; u.Path != "" {
			cleaned += path.Clean(u.Path)
			if strings.HasSuffix(u.Path, "/") && !strings.HasSuffix(cleaned, "/") {
				cleaned += "/"
			}
		}
		if u.RawQuery != "" {
			cleaned += "?" + u.RawQuery
		}
		return cleaned, true
	}
	slashed := filepath.ToSlash(config.ExpandHome(s))
	if !strings.Contains(slashed, "/") {
		return s, false
	}
	return path.Clean(slashed), slashed[0] == '/' || slashed[0] == '.' || filepath.IsAbs(s)
}

func withHome(patterns []string) (all []string) {
	for _, pattern := range patterns {
		all = append(all, pattern, filepath.ToSlash(config.ExpandHome(pattern)))
	}
	return slices.Compact(all)
}
