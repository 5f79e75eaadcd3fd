//go:build !linux

package kit

import (
	"errors"
	"io"
	"os"
)

// inMemory is not needed, for only a simrun for Linux carries kits.
func inMemory(io.Reader) (*os.File, string, error) { return nil, "", errors.ErrUnsupported }
