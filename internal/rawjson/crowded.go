package rawjson

import (
	"bytes"
	"errors"
)

// MaxValues bounds what is taken apart value by value, which costs far more memory than its text does.
const MaxValues = 4_000_000

// ErrCrowded completes a sentence about what is [Crowded].
var ErrCrowded = errors.New("more than 4,000,000 values and keys, which is the limit")

// Crowded reports whether a document has more than [MaxValues] values and keys, at any depth.
func Crowded(src []byte) bool { return len(src) > 2*MaxValues && crowded(src) }

func crowded(src []byte) bool {
	marks := 0 // one of them stands before each value and key but the first
	for _, mark := range []string{",", ":", "[", "{"} {
		marks += bytes.Count(src, []byte(mark))
	}
	if marks < MaxValues {
		return false
	}
	return errors.Is(Scan(src, func(s *Scanner) error {
		for n := 0; n <= MaxValues; {
			token, err := s.dec.ReadToken()
			if err != nil {
				return err
			}
			if kind := token.Kind(); kind != ']' && kind != '}' {
				n++
			}
		}
		return ErrCrowded
	}), ErrCrowded)
}
