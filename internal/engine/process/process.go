//go:build linux && (amd64 || arm64)

package process

import (
	"syscall"
	"time"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// A Process is one life of a program. It runs only during Step.
type Process struct {
	group    *Group
	template *template
	running  bool // the copy has been forked, and has not exited
}

// Put adds a frame to the input of the next step.
func (p *Process) Put(f *frame.Frame) {
	if !p.template.input.Put(f) {
		panic("the input of a program does not fit its buffer")
	}
}

// Step gives the program its turn. It returns what the program did, which is valid until the next step or Stop,
// and how it ended, if it has.
func (p *Process) Step() (frame.Buffer, *Exit) {
	exit := p.exchange(frame.Go)
	return p.template.output, exit
}

func (p *Process) exchange(bell frame.Bell) *Exit {
	t := p.template
	if t.exit != nil { // The initialisers have ended it.
		return t.exit
	}
	t.ring(bell)
	answer := t.await()
	t.highWater = max(t.highWater, t.input.Len(), t.output.Len())
	t.input.Reset()
	p.running = answer == frame.Go
	if answer != frame.Dead {
		return t.exit
	}
	var exit *Exit
	for f := range t.output.All {
		if f.Kind == frame.Exited {
			exit = exitOf(syscall.WaitStatus(f.A))
			t.charge(time.Duration(f.B))
		}
	}
	return exit
}

func exitOf(status syscall.WaitStatus) *Exit {
	if status.Signaled() {
		return &Exit{Signal: status.Signal()}
	}
	return &Exit{Status: status.ExitStatus()}
}

// Stop kills the process, if it still runs. It cannot be used afterwards.
func (p *Process) Stop() {
	if p.running {
		p.exchange(frame.Die)
	}
	p.template.release()
	p.template = nil
	p.group.leave()
}
