//go:build !linux

package confine

import (
	"errors"
	"os"
)

// These are shortcuts that only Linux has.

func linkless(string) bool { return false }

func openLinkless(string) (*os.File, error) { return nil, errors.ErrUnsupported }
