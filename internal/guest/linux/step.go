//go:build linux && (amd64 || arm64)

package linux

import (
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// The lock step with the simulator.

var (
	input, output frame.Buffer
	bell          frame.Bell
	now           int64 // the monotonic clock for the next run of the bubble
	bootDate      int64
	bootNow       int64
)

func mapBuffers() {
	address, errno := onLinux(syscall.SYS_MMAP, 0, 2*frame.BufferSize, readWrite, syscall.MAP_SHARED, frame.SharedMemory)
	if errno != 0 {
		exit(uintptr(errno))
	}
	both := memoryAt(uintptr(address), 2*frame.BufferSize)
	input, output = both[:frame.BufferSize], both[frame.BufferSize:]
	now = process.Now()
}

// Drive gives the bubble its turns, and the simulator its answer when all goroutines are blocked.
func (kernel) Drive() {
	for {
		next, busy := process.Run(now, maxTurns)
		if !booted { // An initialiser waits for something.
			awaitBoot()
			continue
		}
		if deadline := nextDeadline(); deadline != 0 && (next == 0 || deadline < next) {
			next = deadline
		}
		wait := int64(-1)
		if next != 0 {
			wait = max(next-now, 0)
		}
		if busy {
			wait = spinTime(wait)
		}
		collectMappedWrites()
		emit(frame.Frame{Kind: frame.Done, A: wait, B: frame.Flag(stdin.isAwaited()), C: stdin.taken})
		ring(frame.Go)
		awaitTurn()
		output.Reset()
		takeInput()
	}
}

func emit(f frame.Frame) {
	const reserve = 1 << 20 // for the last words
	if output.Len()+len(f.Data)+reserve > len(output) {
		unsimulated("more than a gigabyte of output with no time passing")
	}
	output.Put(&f)
}

// send emits what others can see. A crash just after it must find all that the program had written before.
func send(f frame.Frame) {
	collectMappedWrites()
	emit(f)
}

func ring(b frame.Bell) {
	bell = b
	if _, errno := onLinux(syscall.SYS_WRITE, frame.ToSimulator, addressOf(&bell), 1); errno != 0 {
		exit(0)
	}
}

// awaitTurn ends the process if the simulator says so, or has gone.
func awaitTurn() {
	if n, _ := onLinux(syscall.SYS_READ, frame.FromSimulator, addressOf(&bell), 1); n == 0 || bell == frame.Die {
		exit(0)
	}
}

func takeInput() {
	for f := range input.All {
		switch f.Kind {
		case frame.Boot:
			boot(f)
		case frame.Step:
			advance(f.A)
		case frame.Input:
			stdin.put(f.Data)
		case frame.Signal:
			raise(syscall.Signal(f.A))
		case frame.Change:
			change := tree.ChangeOf(f)
			disk.Apply(&change)
		case frame.Synced:
			finishSync(f.ID, f.A != 0)
		case frame.Preempt:
			preempt(uint64(f.ID), f.A)
		case frame.MendDisk:
			breakages = nil
		case frame.BreakDisk:
			breakages = append(breakages, breakage{pattern: f.Name, full: f.A != 0})
		case frame.Datagram, frame.Refusal:
			receiveDatagram(f)
		default:
			receiveSegment(f)
		}
	}
}

func advance(date int64) {
	if bootDate == 0 {
		bootDate, bootNow = date, now
		process.SetDate(date)
	}
	now = bootNow + date - bootDate
	wakeOverdue()
}
