// Package process runs the operating system's processes that whole programs live in, in lock step with the simulator.
//
// A program is started once as a template, which runs its initialisers and then forks a copy for each start of a node.
// Idle templates are kept for later runs. That saves time and changes no run: a template whose initialisers drew a random
// number or read the date is used only for the same seed and date.
//
// Every process ends when this one does, however it does. None has a file or a folder.
package process

import (
	"syscall"
	"time"
)

// A Spec says how to start a program that was built with the simulated kernel.
type Spec struct {
	Path      string
	Args, Env []string
	Origin
}

// An Origin is what a program's initialisers get for random numbers and for the date.
type Origin struct {
	Seed uint64
	Date time.Duration // since 1970
}

// An Exit is how a process has ended.
type Exit struct {
	Status int
	Signal syscall.Signal // a real one, which came from outside or from the runtime
}
