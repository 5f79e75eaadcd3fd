//go:build linux && (amd64 || arm64)

package process

import (
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Group is the processes of one run.
//
// While any of them lives, they and the run's goroutine are held on one CPU. Only one of them runs at a time, and
// Linux would wake each on an idle CPU, which nearly doubles the cost of a run. This only saves time, so errors are ignored.
type Group struct {
	alive int
	cpu   unix.CPUSet
}

// allowed is the CPUs that this process may use.
var allowed unix.CPUSet

func init() { _ = unix.SchedGetaffinity(0, &allowed) }

// Start returns a process that has not yet come to its main. Its first frames must begin with [frame.Boot].
func (g *Group) Start(spec Spec) (p *Process, err error) {
	t := takeIdle(spec)
	if t == nil {
		t, err = newTemplate(spec)
	}
	if err != nil {
		return nil, err
	}
	if g.alive == 0 {
		g.settle()
	}
	g.alive++
	if t.exit == nil {
		_ = unix.SchedSetaffinity(t.command.Process.Pid, &g.cpu) // Its copy inherits this.
	}
	return &Process{group: g, template: t}, nil
}

// settle takes the CPU that Linux wakes this thread on, which is an idle one if there is any.
func (g *Group) settle() {
	runtime.LockOSThread()
	_ = unix.Nanosleep(&unix.Timespec{Nsec: 1}, nil)
	var cpu uint32
	_, _, _ = syscall.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&cpu)), 0, 0)
	g.cpu.Zero()
	g.cpu.Set(int(cpu))
	_ = unix.SchedSetaffinity(0, &g.cpu)
}

func (g *Group) leave() {
	g.alive--
	if g.alive == 0 {
		_ = unix.SchedSetaffinity(0, &allowed)
		runtime.UnlockOSThread()
	}
}
