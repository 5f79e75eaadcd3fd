package overlay

// releases are the Go releases that the patch has been checked against. Anchors that
// still match in another prove little, since the patch relies on what lies around them.
var releases = []string{"go1.26", "go1.27"}

// patch lists every change to an existing file of the standard library. What the changes
// call is in the files under _goroot.
var patch = []edit{
	// State.
	in("runtime/runtime2.go", "type g struct {").
		after("bubble  *synctestBubble\n", "sim simG\n"),
	in("runtime/synctest.go", "type synctestBubble struct {").
		first("sim *simBubble"),

	// synctest counts running goroutines to learn when to advance its clock. Our scheduler
	// knows that without counting, and the simulator owns the clock.
	in("runtime/synctest.go", "func (bubble *synctestBubble) changegstatus(").
		first("if bubble.sim != nil { return }"),
	in("runtime/synctest.go", "func (bubble *synctestBubble) incActive(").
		first("if bubble.sim != nil { return }"),
	in("runtime/synctest.go", "func (bubble *synctestBubble) decActive(").
		first("if bubble.sim != nil { return }"),

	// A bubble lists its goroutines, so that a crash can end them. Those of iter.Pull take
	// the turn straight from each other and exit by a path of their own.
	in("runtime/proc.go", "func newproc1(").
		before("\treleasem(mp)\n", "simJoin(newg)\n"),
	in("runtime/coro.go", "func coroswitch_m(").
		before("gdestroy(gp)\n", "simLeave(gp)\n"),

	// A goroutine that is started or woken waits for the turn.
	in("runtime/proc.go", "func newproc(").
		after("pc := sys.GetCallerPC()\n", "if simOf(gp) != nil { simSpawn(fn, gp, pc); return }\n"),
	in("runtime/proc.go", "func ready(").
		first("if simWake(gp) { return }"),

	// The turn passes when its holder blocks, yields or exits.
	in("runtime/proc.go", "func park_m(").
		first("turn := simBlock(gp)"),
	in("runtime/proc.go", "func park_m(").
		before("\tschedule()\n", "if turn != nil { turn.pass() }\n"),
	in("runtime/proc.go", "func Gosched(").
		first("if simOf(getg()) != nil { simYield(); return }"),
	in("runtime/proc.go", "func goexit0(").
		first("if turn := simLeave(gp); turn != nil { turn.pass() }"),

	// runtime.GC yields as often as sweeping happens to need, which must not pass the turn.
	in("runtime/mgc.go", "func GC(").
		first("if gp := getg(); simOf(gp) != nil { b := gp.bubble; gp.bubble = nil; defer func() { gp.bubble = b }() }"),

	// A goroutine of a crashed node exits in place of resuming.
	in("runtime/proc.go", "func execute(").
		before("gogo(&gp.sched)\n", "if gp.sim.doomed { simDie(gp) }\n"),

	// A panic that nothing recovers fails the run, not the process.
	in("runtime/panic.go", "func gopanic(").
		before("preprintpanics(&p)\n", "simPanic(p.arg)\n"),

	// Waiting for a lock passes the turn only if the bubble itself holds the lock, so
	// every lock says which semaphore its holder keeps others waiting on.
	in("runtime/sema.go", "func semacquire1(").
		after("root.queue(addr, s, lifo)\n", "gp.sim.sema = uintptr(unsafe.Pointer(addr))\n"),
	in("sync/mutex.go", "func (m *Mutex) Lock(").
		after("m.mu.Lock()\n", "simHold(m.mu.SimSema())\n"),
	in("sync/mutex.go", "func (m *Mutex) TryLock(").
		replace("m.mu.TryLock()", "m.simTried(m.mu.TryLock())"),
	in("sync/mutex.go", "func (m *Mutex) Unlock(").
		first("simUnhold(m.mu.SimSema())"),
	in("sync/rwmutex.go", "func (rw *RWMutex) RLock(").
		first("simHold(&rw.writerSem)"),
	in("sync/rwmutex.go", "func (rw *RWMutex) TryRLock(").
		before("return true\n", "simHold(&rw.writerSem)\n"),
	in("sync/rwmutex.go", "func (rw *RWMutex) RUnlock(").
		first("simUnhold(&rw.writerSem)"),
	in("sync/rwmutex.go", "func (rw *RWMutex) Lock(").
		after("rw.w.Lock()\n", "simHold(&rw.readerSem)\n"),
	in("sync/rwmutex.go", "func (rw *RWMutex) TryLock(").
		before("return true\n", "simHold(&rw.readerSem)\n"),
	in("sync/rwmutex.go", "func (rw *RWMutex) Unlock(").
		first("simUnhold(&rw.readerSem)"),

	// A mutex spins if other threads happen to be busy, and turns fair after a millisecond
	// of real waiting. Either would change who gets it next.
	in("runtime/proc.go", "func internal_sync_runtime_canSpin(").
		first("if simInside() { return false }"),
	in("runtime/sema.go", "func internal_sync_nanotime(").
		first("if simInside() { return 1 }"),

	// The seed chooses among the ready cases of a select.
	in("runtime/select.go", "func selectgo(").
		replace("cheaprandn(", "simSelectOrder("),

	// The seed orders timers that are due together. It must do so when they are made: a
	// select adds its timers to the heap in the order of their channels' addresses.
	in("runtime/time.go", "func (t *timer) init(").
		first("if s := simOf(getg()); s != nil { t.rand = uint32(s.ties.next()) }"),
	in("runtime/time.go", "func (t *timer) maybeAdd(").
		replace("t.rand = cheaprand()", "if !simInside() { t.rand = cheaprand() }"),

	// No thread waits for a bubble's timers, and waking one is slow.
	in("runtime/proc.go", "func wakeNetPoller(").
		first("if simInside() { return }"),

	// A host starts a goroutine for each message, and growing its stack from the usual size
	// takes a sixth of a run. The collector sets that size from the stacks that it sees.
	in("runtime/stack.go", "func gcComputeStartingStackSize(").
		first("if simUsed.Load() { startingStackSize = max(8<<10, fixedStack); return }"),

	// The seed orders maps, whatever their keys.
	in("internal/runtime/maps/table.go", "func (it *Iter) Init(").
		after("it.clearSeq = m.clearSeq\n", "it.simInit()\n"),
	in("internal/runtime/maps/table.go", "func (it *Iter) Next(").
		first("if it.dirIdx == simSnapshotted { it.simNext(); return }"),
	in("internal/runtime/maps/runtime.go", "func runtime_mapassign(").
		first("simNote(typ, key)"),
	in("internal/runtime/maps/runtime_fast32.go", "func runtime_mapassign_fast32ptr(").
		first("simNote(typ, unsafe.Pointer(&key))"),
	in("internal/runtime/maps/runtime_fast64.go", "func runtime_mapassign_fast64ptr(").
		first("simNote(typ, unsafe.Pointer(&key))"),
	in("sync/map.go", "func (m *Map) Range(").
		first("if simInside() { m.simRange(f); return }"),
	in("sync/map.go", "func (m *Map) Store(").
		first("simNote(key)"),
	in("sync/map.go", "func (m *Map) LoadOrStore(").
		first("simNote(key)"),
	in("sync/map.go", "func (m *Map) Swap(").
		first("simNote(key)"),

	// A pool would carry values, timers among them, from one node or run to another, and
	// lose them when the collector runs. In a bubble it is always empty.
	in("sync/pool.go", "func (p *Pool) Put(").
		first("if simInside() { return }"),
	in("sync/pool.go", "func (p *Pool) Get(").
		first("if simInside() { if p.New == nil { return nil }; return p.New() }"),

	// Random numbers come from the seed.
	in("math/rand/rand.go", "//go:linkname runtime_rand ").
		replace("runtime.rand\n", "runtime.simRand\n"),
	in("math/rand/v2/rand.go", "//go:linkname runtime_rand ").
		replace("runtime.rand\n", "runtime.simRand\n"),
	in("crypto/internal/sysrand/rand.go", "func Read(").
		first("if simRead(b) { return }"),
}
