package config

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Scalar is text that may be written without quotes, as in PORT = 8080.
type Scalar string

// UnmarshalJSON accepts a string, number or boolean.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	if kind := rawjson.Value(data).Kind(); kind == '{' || kind == '[' {
		return errors.New("must be a string")
	}
	*s = Scalar(rawjson.Plain(data))
	return nil
}

// Strings is a list in which a single item may be written without brackets.
type Strings []string

// Globs is a list of patterns, in which * stands for any text.
type Globs = Strings

// UnmarshalJSON accepts a [Scalar] or a list of them.
func (s *Strings) UnmarshalJSON(data []byte) error {
	items := rawjson.AsArray(data)
	if items == nil {
		items = []rawjson.Value{data}
	}
	*s = make(Strings, len(items))
	for i, item := range items {
		if (*Scalar)(&(*s)[i]).UnmarshalJSON(item) != nil {
			return errors.New("must be a string or a list of strings")
		}
	}
	return nil
}

// A Rate is a number of calls in a period. The zero Rate is no limit.
type Rate struct {
	Calls int
	Per   time.Duration
	text  string
}

func (r Rate) String() string { return r.text }

// UnmarshalText reads a rate such as "10/min".
func (r *Rate) UnmarshalText(data []byte) error {
	count, unit, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(string(data), " ", "")), "/")
	calls, err := strconv.Atoi(count)
	per := map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hour": time.Hour, "d": 24 * time.Hour, "day": 24 * time.Hour,
	}[unit]
	if err != nil || calls < 1 || per == 0 {
		return errors.New(`must be a number of calls per s, min, hour or day, such as "10/min"`)
	}
	*r = Rate{calls, per, string(data)}
	return nil
}
