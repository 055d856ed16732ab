package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A server's table is personal if it has one of these variables.
const (
	userVariable     = "user"
	userSecretPrefix = "user_secret:"
)

// Personal reports whether the table differs for each user. It is itself the owner's.
func (s *Server) Personal() bool { return s.template != nil }

// keepTemplate keeps a personal table as it is written, before it is resolved.
func (s *Server) keepTemplate() error {
	personal := false
	s.ReplaceText(func(text string) string {
		personal = personal || strings.Contains(text, "${"+userVariable+"}") || strings.Contains(text, "${"+userSecretPrefix)
		return text
	})
	if personal && s.Shared {
		return errors.New("it is shared, but has a variable that differs for each user. Remove one of the two")
	}
	if personal {
		s.template = s.Clone()
	}
	return nil
}

// For returns a personal table as a team member has it, with the given secrets.
func (src Source) For(s *Server, user string, secrets map[string]string) *Server {
	own := s.template.Clone()
	src.member = &member{user, secrets}
	own.Err = src.Resolve(own)
	return own
}

type member struct {
	user    string
	secrets map[string]string
}

// userName refuses a name that could reach out of its place in a path, a URL or a command line.
func (src Source) userName() (string, error) {
	if src.member == nil {
		return "", errors.New("${user} stands for a team member, so only they can use it. Call it with a token from `patchbay token create`")
	}
	if safe, _ := regexp.MatchString(`^\w([\w.@-]*\w)?$`, src.member.user); !safe {
		return "", fmt.Errorf("the user name %q cannot stand for ${user}. Give users names of letters, digits and . _ - @", src.member.user)
	}
	return src.member.user, nil
}

// userSecret returns the secret NAME@USER, or NAME for the owner. A member never falls back on the owner's.
func (src Source) userSecret(name string) (string, error) {
	if strings.Contains(name, "@") {
		return "", fmt.Errorf("${%s%s} has an @, which parts a secret's name from its user's. Give it another name", userSecretPrefix, name)
	}
	if src.member == nil {
		return src.lookup("secret:" + name)
	}
	name += "@" + src.member.user
	value, ok := src.member.secrets[name]
	if !ok {
		return "", fmt.Errorf("%s has no credential for it. Whoever runs Patchbay adds one with `patchbay secret set %s`", src.member.user, name)
	}
	return value, nil
}
