//go:build linux && (amd64 || arm64)

package linux

import (
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// A process begins as a template. It runs the initialisers until it comes to main, or needs to know which node it is.
// There it stays, and forks a copy for each start of a node, which saves the time of those initialisers.

var (
	booted   bool
	hostName string
	ownIP    frame.IP
	refused  []string
	dice     *rand.Rand // the kernel's own choices
)

// awaitBoot returns in a copy, when the simulator has told it about its machine.
func awaitBoot() {
	if booted {
		return
	}
	booted = true
	early := slices.Clone(output[:output.Len()])
	output.Reset()
	emit(frame.Frame{Kind: frame.Ready, A: frame.Flag(process.UsedSettings())})
	ring(frame.Go)
	serveCopies()
	copy(output, early)
	takeInput()
}

// These are no locals, since Linux is given their addresses.
var (
	copyStatus syscall.WaitStatus
	usage      syscall.Rusage
)

// serveCopies returns in each copy. It allocates nothing, so that they all begin with the same heap.
func serveCopies() {
	for {
		awaitTurn()
		output.Reset()
		pid, errno := onLinux(syscall.SYS_CLONE, uintptr(syscall.SIGCHLD))
		if errno != 0 {
			exit(uintptr(errno))
		}
		if pid == 0 {
			_, _ = onLinux(syscall.SYS_PRCTL, syscall.PR_SET_PDEATHSIG, uintptr(syscall.SIGKILL))
			return
		}
		_, _ = onLinux(syscall.SYS_WAIT4, uintptr(pid), addressOf(&copyStatus))
		output.Put(&frame.Frame{Kind: frame.Exited, A: int64(copyStatus), B: timeUsed(syscall.RUSAGE_SELF) + timeUsed(syscall.RUSAGE_CHILDREN)})
		ring(frame.Dead)
	}
}

func timeUsed(who int) int64 {
	_, _ = onLinux(syscall.SYS_GETRUSAGE, uintptr(who), addressOf(&usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func boot(f *frame.Frame) {
	process.Forked(uint64(f.ID))
	dice = rand.New(rand.NewPCG(uint64(f.ID), 0))
	ownIP, hostName = frame.IP(f.A), f.Name
	refused = strings.Fields(string(f.Data))
	writeHosts(int(f.B))
	drawNetworkHabits()
}
