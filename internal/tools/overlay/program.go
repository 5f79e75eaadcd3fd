package overlay

import "slices"

// programPatch is applied on top of [patch] to make a whole process one bubble, whose system calls go to the
// simulated kernel. What it calls is in the files under _program.
func programPatch(arch string) []edit {
	edits := slices.Concat(processPatch, kernelPatch)
	for _, name := range []string{"Getpid", "Getppid", "Gettid", "Umask", "Getuid", "Geteuid", "Getgid", "Getegid"} {
		edits = append(edits, in("syscall/zsyscall_linux_"+arch+".go", "func "+name+"(").replace("rawSyscallNoError(", "simNoError("))
	}
	if arch == "amd64" { // There it asks the vDSO.
		edits = append(edits, in("syscall/asm_linux_amd64.s", "TEXT ·gettimeofday(").
			first("JMP ·simTimeOfDay(SB)\nTEXT ·unusedTimeOfDay(SB),NOSPLIT,$0-16"))
	}
	return edits
}

var processPatch = []edit{
	in("runtime/proc.go", "func main(").
		after("\tgcenable()\n", "simEnter()\n"),
	in("runtime/proc.go", "func main(").
		before("fn := main_main", "if simProgram.kernel == nil { print(\"the program does not import time\\n\"); exit(2) }\n"+
			"simProgram.kernel.Main()\n"),
	in("runtime/proc.go", "func runExitHooks(").
		first("simProgram.kernel.Exits()"),

	// Hash keys and the heap's addresses are the same in every process.
	in("runtime/rand.go", "func randinit(").
		before("globalRand.state.Init(*seed)\n", "*seed = [32]byte{1}\n"),
	in("os/tempfile.go", "//go:linkname runtime_rand ").
		replace("runtime.rand\n", "runtime.simRand\n"),

	// There is one thread: no monitor, no preemption, and no goroutine that is tied to a thread.
	in("runtime/proc.go", "func main(").
		replace("if haveSysmon {", "if false {"),
	in("runtime/proc.go", "func schedinit(").
		before("if procresize(procs) != nil {", "procs, numCPUStartup = 1, 1\n"),
	in("runtime/cgroup_linux.go", "func defaultGOMAXPROCSInit(").
		first("return"),
	in("runtime/debug.go", "func GOMAXPROCS(").
		first("return 1"),
	in("runtime/debug.go", "func SetDefaultGOMAXPROCS(").
		first("return"),
	in("runtime/proc.go", "func LockOSThread(").
		first("return"),
	in("runtime/proc.go", "func dolockOSThread(").
		first("return"),

	// The runtime too goes by the bubble's clock. A time has a monotonic reading, as it has outside a bubble.
	in("runtime/time_nofake.go", "func nanotime(").
		replace("nanotime1()", "simNanotime()"),
	in("runtime/time.go", "func time_runtimeNow(").
		first("return simNow()"),
	in("runtime/synctest.go", "func synctest_isInBubble(").
		first("return false"),
	// That clock stands still while a program computes, but on Linux no work measures as zero. Programs divide by it, or tick at it.
	in("time/time.go", "func Since(").
		first("if elapsed := Now().Sub(t); elapsed != 0 { return elapsed }; return Nanosecond"),
	// A loop that waits for the clock is noticed in Now.
	in("time/time.go", "func Until(").
		first("return t.Sub(Now())"),

	// Every lock is held inside the bubble, those of file descriptors included, and pools can be trusted.
	in("runtime/quorumsim.go", "func (s *simBubble) holder(").
		first("return 0"),
	in("runtime/quorumsim.go", "func simHold(").
		first("return"),
	in("runtime/quorumsim.go", "func simUnhold(").
		first("return"),
	in("runtime/sema.go", "func poll_runtime_Semacquire(").
		replace("waitReasonSemacquire", "waitReasonSyncMutexLock"),
	in("sync/pool.go", "func (p *Pool) Put(").
		replace("if simInside() {", "if false {"),
	in("sync/pool.go", "func (p *Pool) Get(").
		replace("if simInside() {", "if false {"),

	// A goroutine can be held up before it takes a lock. That of a writer is a Mutex.
	in("sync/mutex.go", "func (m *Mutex) Lock(").
		first("simAtLock()"),
	in("sync/rwmutex.go", "func (rw *RWMutex) RLock(").
		first("simAtLock()"),

	// A panic ends the process, as usual.
	in("runtime/quorumsim.go", "func simPanic(").
		first("return"),

	// A short life needs no collection, and memory is never given back. Finalizers and cleanups would run
	// outside the bubble; no program may count on them.
	in("runtime/mgcpacer.go", "func (c *gcControllerState) setGCPercent(").
		replace("defaultHeapMinimum", "simHeapMinimum"),
	in("runtime/mgcpacer.go", "func gcControllerCommit(").
		first("simCheckHeap()"),
	in("runtime/mgcscavenge.go", "func (s *scavengerState) wake(").
		first("return"),
	in("runtime/mfinal.go", "func SetFinalizer(").
		first("return"),
	in("runtime/mcleanup.go", "func AddCleanup[").
		first("return Cleanup{}"),
}

var kernelPatch = []edit{
	// RawSyscall, and the calls of golang.org/x/sys/unix that can fail, end up in these three.
	in("syscall/syscall_linux.go", "func RawSyscall6(").
		first("return simSyscall(trap, a1, a2, a3, a4, a5, a6)"),
	in("syscall/syscall_linux.go", "func Syscall(").
		first("return simSyscall(trap, a1, a2, a3, 0, 0, 0)"),
	in("syscall/syscall_linux.go", "func Syscall6(").
		first("return simSyscall(trap, a1, a2, a3, a4, a5, a6)"),
	in("syscall/exec_unix.go", "func forkExec(").
		first("_, _, errno := RawSyscall(SYS_EXECVE, 0, 0, 0); return 0, errno"),
	in("syscall/syscall_linux.go", "func AllThreadsSyscall(").
		first("return RawSyscall(trap, a1, a2, a3)"),
	in("syscall/syscall_linux.go", "func AllThreadsSyscall6(").
		first("return RawSyscall6(trap, a1, a2, a3, a4, a5, a6)"),

	// These two go by way of the runtime.
	in("internal/syscall/unix/fcntl_unix.go", "func Fcntl(").
		replace("fcntl(int32(fd), int32(cmd), int32(arg))", "simFcntl(fd, cmd, arg)"),
	in("runtime/vgetrandom_linux.go", "func vgetrandom(").
		first("return -1, false"),

	in("runtime/netpoll.go", "func poll_runtime_pollServerInit(").
		first("return"),
	in("runtime/netpoll.go", "func poll_runtime_pollOpen(").
		first("return simPollOpen(fd)"),
	in("runtime/netpoll.go", "func poll_runtime_pollClose(").
		first("return"),
	in("runtime/netpoll.go", "func poll_runtime_pollReset(").
		first("return simProgram.kernel.PollWait(pd.simFD(), mode, false)"),
	in("runtime/netpoll.go", "func poll_runtime_pollWait(").
		first("return simProgram.kernel.PollWait(pd.simFD(), mode, true)"),
	in("runtime/netpoll.go", "func poll_runtime_pollSetDeadline(").
		first("simProgram.kernel.PollDeadline(pd.simFD(), mode, d); return"),
	in("runtime/netpoll.go", "func poll_runtime_pollUnblock(").
		first("simProgram.kernel.PollEvict(pd.simFD()); return"),

	// Package os/signal hears only from the simulated kernel.
	in("runtime/signal_unix.go", "func sighandler(").
		after("c := &sigctxt{info, ctxt}\n", "if sig = simSignal(sig, uintptr(c.fault())); sig == 0 { return }\n"),
	in("runtime/signal_unix.go", "func sigenable(").
		first("return"),
	in("runtime/signal_unix.go", "func sigdisable(").
		first("return"),
	in("runtime/signal_unix.go", "func sigignore(").
		first("return"),
	in("runtime/sigqueue.go", "func sigsend(").
		first("return false"),
	in("runtime/sigqueue.go", "func sigInitIgnored(").
		first("return"),
	in("runtime/sigqueue.go", "func signal_recv(").
		first("return simProgram.kernel.NextSignal()"),
	in("runtime/sigqueue.go", "func signalWaitUntilIdle(").
		first("return"),
}
