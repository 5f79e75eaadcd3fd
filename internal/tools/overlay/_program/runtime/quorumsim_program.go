// A whole process as one bubble, on a simulated kernel. This file joins package runtime in the build of a program.
//
// The process has one thread, and no clock but the bubble's. So all that it does, its collections included,
// follows from what the simulator tells it, and it can be copied by a plain fork.

package runtime

import (
	"internal/runtime/sys"
	"internal/runtime/syscall/linux"
	"unsafe"
)

// A simKernel is what package linux of the guest gives the runtime.
type simKernel interface {
	// Syscall returns a result, or a negative errno. An argument that points into the caller's stack is in onStack,
	// so that it follows the stack when that grows, and is zero in values.
	Syscall(trap uintptr, values [6]uintptr, onStack [6]unsafe.Pointer) int

	// These stand in for the network poller.
	Pollable(fd int) bool
	PollWait(fd, mode int, block bool) int
	PollDeadline(fd, mode int, after int64)
	PollEvict(fd int)

	AtLock(callers [4]uintptr) // is called after WatchLocks
	PollsClock()               // lets some time pass
	NextSignal() uint32
	Main()      // is called between the initialisers and main
	ReadsDate() // is called by time.Now, before it does
	Exits()     // is called when main returns, and by os.Exit
	Drive()     // runs outside the bubble, and gives it its turns

	// These may be called where nothing can be allocated.
	Print(text []byte)
	Fault(address uintptr) (handled bool)
	Hangs()
	Outgrows()
}

// simSettings is the first thing that the simulator writes to a process.
type simSettings struct {
	seed     uint64 // of what the initialisers draw
	date     int64  // what they read, in Unix nanoseconds
	patience int64  // nanoseconds of processor time for one step, or 0
	heap     uint64 // bytes of live heap, or 0
}

// simProcess is the runtime as the simulated kernel sees it.
type simProcess struct {
	simSettings
	bubble *simBubble
	kernel simKernel

	dateOffset int64 // from the bubble's clock to the date
	readDate   bool
	worked     int64 // processor time in this step
	readings   int   // of the clock, since this step began or a goroutine last napped
	naps       int
	atLocks    bool
}

var simProgram simProcess

const (
	simFromSimulator = 3
	simUptime        = 1e9   // what the monotonic clock reads when a process starts
	simTick          = 100e6 // of the timer that notices an endless loop
	simHeapMinimum   = 32 << 20
)

// simEnter puts the main goroutine into the bubble, before any package is initialised.
func simEnter() {
	p := &simProgram
	if read(simFromSimulator, noescape(unsafe.Pointer(&p.simSettings)), int32(unsafe.Sizeof(p.simSettings))) <= 0 {
		print("this program was built for quorumsim, and runs only in it\n")
		exit(2)
	}
	debug.gcstoptheworld = 2
	p.bubble = (*Frames).NewSimBubble(nil, 0, nil).(*simBubble)
	p.bubble.user = simStream(p.seed)
	p.bubble.limit = 1 << 63
	p.bubble.bubble.now = simUptime
	p.dateOffset = p.date - simUptime
	p.watch()
	gp := getg()
	gp.bubble = &p.bubble.bubble
	simJoin(gp)
}

// InstallSimKernel is the kernel's way in. Like NewSimBubble it is a method, so that its caller also compiles without it.
func (*Frames) InstallSimKernel(kernel any) any {
	p := &simProgram
	p.kernel = kernel.(simKernel)
	overrideWrite = simWrite

	gp, pc, drive := getg(), sys.GetCallerPC(), p.kernel.Drive
	fn := *(**funcval)(unsafe.Pointer(&drive))
	gp.bubble = nil
	systemstack(func() { p.bubble.driver.set(newproc1(fn, gp, pc, true, waitReasonCoroutine)) })
	gp.bubble = &p.bubble.bubble
	p.bubble.limit = 0 // The driver is next, and sets limits from then on.
	return p
}

// Run is the bubble's Run.
func (p *simProcess) Run(now int64, turns int) (next int64, busy bool) {
	p.worked, p.readings = 0, 0
	return p.bubble.Run(now, turns)
}

// Now returns the monotonic clock.
func (p *simProcess) Now() int64 { return p.bubble.bubble.now }

// SetDate says what the date is when the monotonic clock reads now.
func (p *simProcess) SetDate(date int64) { p.dateOffset = date - p.Now() }

// Date returns the date, in Unix nanoseconds.
func (p *simProcess) Date() int64 {
	p.readDate = true
	return p.Now() + p.dateOffset
}

// UsedSettings reports whether anything has depended on the seed or the date that the process started with.
func (p *simProcess) UsedSettings() bool { return p.readDate || p.bubble.user != simStream(p.seed) }

// Forked gives a copy of the process a future of its own.
func (p *simProcess) Forked(seed uint64) {
	s, mp := p.bubble, getg().m
	s.seed, s.schedule, s.ties, s.user = seed, simStream(simMix(seed+1)), simStream(simMix(seed+2)), simStream(simMix(seed+3))
	mp.procid = uint64(gettid())
	mp.chacha8.Init64([4]uint64{seed})
	simReseed(&mp.cheaprand)
	p.watch()
}

// simReseed takes the state of cheaprand, which has 64 bits in Go 1.26 and 32 in Go 1.27.
func simReseed[T uint32 | uint64](state *T) { *state = T(rand()) }

// Self returns the calling goroutine, for Unpark.
func (*simProcess) Self() uintptr { return uintptr(unsafe.Pointer(getg())) }

// Park blocks the calling goroutine.
func (*simProcess) Park() { gopark(nil, nil, waitReasonSynctestWait, traceBlockNet, 1) }

// Unpark lets a parked goroutine have a turn again.
func (*simProcess) Unpark(goroutine uintptr) { simWake(guintptr(goroutine).ptr()) }

// Sleep is time.Sleep.
func (*simProcess) Sleep(ns int64) { timeSleep(ns) }

// Disposition says whether package os/signal has asked for a signal, or to ignore it.
func (*simProcess) Disposition(signal uint32) (wanted, ignored bool) {
	return sig.wanted[signal/32]&(1<<(signal&31)) != 0, signal_ignored(signal)
}

// Linux makes a real system call, and returns its result or a negative errno. No argument may point into a stack.
//
//go:nosplit
func (*simProcess) Linux(trap, a1, a2, a3, a4, a5, a6 uintptr) int {
	result, _, errno := linux.Syscall6(trap, a1, a2, a3, a4, a5, a6)
	if errno != 0 {
		return -int(errno)
	}
	return int(result)
}

// watch starts the timer that notices an endless loop. A fork does not inherit it.
func (p *simProcess) watch() {
	var every itimerval
	every.it_interval.set_usec(simTick / 1000)
	every.it_value = every.it_interval
	setitimer(_ITIMER_VIRTUAL, &every, nil)
}

// simSignal sees each real signal first. It returns the one that the runtime is to handle, or 0.
func simSignal(signal uint32, address uintptr) uint32 {
	p := &simProgram
	switch {
	case signal == _SIGSEGV && p.kernel != nil && p.kernel.Fault(address):
		return 0
	case signal == _SIGVTALRM:
		p.worked += simTick
		if p.patience == 0 || p.worked < p.patience {
			return 0
		}
		p.patience = 0
		if p.kernel != nil {
			p.kernel.Hangs()
		}
		return _SIGSTKFLT // It prints the stacks, and no program can catch it.
	}
	return signal
}

func simCheckHeap() {
	p := &simProgram
	if p.heap != 0 && gcController.heapMarked > p.heap {
		p.kernel.Outgrows()
		exit(2)
	}
}

func simWrite(fd uintptr, data unsafe.Pointer, n int32) int32 {
	if fd != 2 {
		return write1(fd, data, n)
	}
	simProgram.kernel.Print(unsafe.Slice((*byte)(data), n))
	return n
}

//go:nosplit
func simNanotime() int64 {
	if simProgram.bubble == nil {
		return simUptime
	}
	return simProgram.bubble.bubble.now
}

func simNow() (sec int64, nsec int32, mono int64) {
	if simProgram.kernel != nil && simOf(getg()) != nil {
		simProgram.kernel.ReadsDate()
		simProgram.napIfPolling()
	}
	date := simProgram.Date()
	return date / 1e9, int32(date % 1e9), simProgram.Now()
}

// napIfPolling lets time pass for a loop that does nothing but wait for the clock.
// The naps are counted, so that an endless loop which reads the clock is still noticed.
func (p *simProcess) napIfPolling() {
	const readingsPerNap, mostNaps = 10_000, 2000
	p.readings++
	if p.readings >= readingsPerNap && p.naps < mostNaps && simMayBlock() {
		p.readings = 0
		p.naps++
		p.kernel.PollsClock()
	}
}

func simMayBlock() bool {
	gp := getg()
	return gp == gp.m.curg && gp.m.locks == 0
}

// WatchLocks says whether the kernel is to hear of each goroutine that is about to take a lock.
func (p *simProcess) WatchLocks(on bool) { p.atLocks = on }

//go:linkname simAtLock
func simAtLock() {
	if simProgram.atLocks && simInside() && simMayBlock() {
		var callers [4]uintptr
		fpTracebackPCs(unsafe.Pointer(getfp()), callers[:])
		simProgram.kernel.AtLock(callers)
	}
}

// simSyscall takes the place of the instruction. The stack must not move until the pointers into it are known.
//
//go:linkname simSyscall
//go:nosplit
func simSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr) {
	if simProgram.kernel == nil { // Package syscall asks for the limit on files while it is initialised.
		return ^uintptr(0), 0, _ENOSYS
	}
	values := [6]uintptr{a1, a2, a3, a4, a5, a6}
	var onStack [6]unsafe.Pointer
	stack := getg().stack
	for i := range values {
		if value := values[i]; stack.lo <= value && value < stack.hi {
			values[i] = 0
			*(*uintptr)(unsafe.Pointer(&onStack[i])) = value
		}
	}
	result := simProgram.kernel.Syscall(trap, values, onStack)
	if result < 0 {
		return ^uintptr(0), 0, uintptr(-result)
	}
	return uintptr(result), 0, 0
}

// To package internal/poll a *pollDesc is only a number that is not zero. Here it is a descriptor and one.

func simPollOpen(fd uintptr) (*pollDesc, int) {
	if !simProgram.kernel.Pollable(int(fd)) {
		return nil, 1 // EPERM, as epoll says of a plain file
	}
	fd++
	return *(**pollDesc)(unsafe.Pointer(&fd)), 0
}

func (pd *pollDesc) simFD() int { return *(*int)(unsafe.Pointer(&pd)) - 1 }
