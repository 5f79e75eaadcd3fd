package bubble

import (
	"runtime"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/sim"
)

const (
	// epoch is what package time calls the zero of a node's clock: the start of 2000, in UTC.
	epoch = 946_684_800 * time.Second

	// Running takes no virtual time, so goroutines that spin until some time has passed would
	// never stop. After maxTurns turns on one input, spinTime passes.
	maxTurns = 10_000
	spinTime = time.Millisecond
)

// A Handler takes a message, on a goroutine of its own, and may block. If the message came
// by [Host.Call], a result other than nil goes back to the caller.
type Handler func(from sim.ID, message any) (reply any)

// A Host is a [sim.Node] whose code runs on goroutines. A node type that has more methods
// can embed it.
//
// The goroutines may use the node's Env to report observations and to open logs. They must
// use the host to send and sync, and package time for timers.
type Host struct {
	env       *sim.Env
	handler   Handler
	scheduler scheduler
	panicked  *traceback.Panic

	lastCall uint64
	calls    map[uint64]chan any
}

// New returns a host with no goroutines yet. It panics with the error of [Check], if there is one.
func New(env *sim.Env, handler Handler) *Host {
	if err := Check(); err != nil {
		panic(err)
	}
	// Calls are numbered from a random start, so that a reply to an earlier incarnation,
	// or to a twin, matches none of ours.
	h := &Host{env: env, handler: handler, lastCall: env.Rand().Uint64(), calls: map[uint64]chan any{}}
	h.scheduler = newScheduler(env.Rand().Uint64(), func(value any) { h.panicked = traceback.Recovered(value) })
	return h
}

// Go starts f as a goroutine of the node, and returns when all of them are blocked. It is for
// the node's start function and other handlers; the goroutines themselves use the go statement.
func (h *Host) Go(f func()) {
	h.scheduler.Go(f)
	h.run()
}

func (h *Host) run() {
	next, busy := h.scheduler.Run(int64(epoch+h.env.Now()), maxTurns)
	switch {
	case h.panicked != nil:
		h.Stop() // Nobody else can, if the start function has not yet returned the node.
		panic(h.panicked)
	case busy:
		h.env.SetTimer(0, spinTime)
	case next == 0:
		h.env.StopTimer(0)
	default:
		h.env.SetTimerAt(0, time.Duration(next)-epoch)
	}
}

// Receive implements [sim.Node].
func (h *Host) Receive(from sim.ID, message any) {
	switch m := message.(type) {
	case *request:
		h.Go(func() {
			if reply := h.handler(from, m.body); reply != nil {
				h.Send(from, &response{m.call, reply})
			}
		})
	case *response:
		if waiter, ok := h.calls[m.call]; ok {
			delete(h.calls, m.call)
			h.Go(func() { waiter <- m.body })
		}
	default:
		h.Go(func() { h.handler(from, message) })
	}
}

// Timer implements [sim.Node].
func (h *Host) Timer(int) { h.run() }

// Stop implements [sim.Stopper]. As in a process that is killed, no deferred call runs.
func (h *Host) Stop() { h.scheduler.Kill() }

// Yield lets the seed choose which of the node's goroutines goes on. The host's other calls
// yield too; call it wherever else the code under test could be overtaken, such as in a store's reads.
func (h *Host) Yield() { runtime.Gosched() }

// Send sends a message that needs no reply. It must not be changed afterwards.
func (h *Host) Send(to sim.ID, message any) {
	h.Yield()
	h.env.Send(to, message)
}

// Sync blocks the calling goroutine until the node's earlier writes are durable. The others run on.
func (h *Host) Sync() error {
	done := make(chan error, 1)
	h.env.StartSync(func(err error) { h.Go(func() { done <- err }) })
	return <-done
}
