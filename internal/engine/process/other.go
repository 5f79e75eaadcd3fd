//go:build !linux || !(amd64 || arm64)

package process

import (
	"errors"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// A Process cannot be started on this system.
type Process struct{}

// A Group would be the processes of one run.
type Group struct{}

// Start reports that there can be none.
func (*Group) Start(Spec) (*Process, error) {
	return nil, errors.New("whole programs run only on linux/amd64 and linux/arm64")
}

// Put is never called.
func (*Process) Put(*frame.Frame) {}

// Step is never called.
func (*Process) Step() (frame.Buffer, *Exit) { return nil, nil }

// Stop is never called.
func (*Process) Stop() {}

// Shutdown has nothing to do.
func Shutdown() {}
