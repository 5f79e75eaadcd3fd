package sim

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/journal"
)

// An Env is the world as one node or client sees it, through all its restarts. The simulator makes it.
type Env struct{ engine }

type engine = hidden.Field[binding]

// A binding ties an Env to its instance in the kernel.
type binding struct {
	Process process
	ID      ID
	Rand    Rand
	Disk    *journal.Disk
	Arenas  *arena.Pool
}

// A process is what the kernel does for a node. The methods of Env say what each means.
type process interface {
	Name() string
	Node() Node
	Up() bool
	Settled() bool

	Send(to ID, message any)
	Now() time.Duration
	SetTimerAt(id int, deadline time.Duration)
	After(after time.Duration, f func())
	Sync() error
	StartSync(done func(error))
	Halt(err error)
	Tracing() bool
	Log(line string)

	Entered(epoch uint64)
	Leads(epoch uint64)
	StopsLeading(epoch uint64)
	Committed(index, digest uint64)
	Applied(index uint64, client ID, seq uint64)
	Restored(index uint64)
	State(index, digest uint64)
	StateSoFar(index, digest uint64)
	Members(voters, outgoing, learners NodeSet)
	Marked(name string, a, b, c uint64)
}

func (e *Env) binding() *binding { return hidden.In(&e.engine) }
func (e *Env) process() process  { return hidden.In(&e.engine).Process }

// ID returns the node's address, which twins share.
func (e *Env) ID() ID { return e.binding().ID }

// Name returns "n2", or "n2a" and "n2b" for twins.
func (e *Env) Name() string { return e.process().Name() }

// Rand returns the node's random stream, which is new after each restart.
func (e *Env) Rand() *Rand { return &e.binding().Rand }

// Send sends a message to a node or client. The message must not be changed afterwards.
// One that is sent to an address where nobody lives is lost.
func (e *Env) Send(to ID, message any) { e.process().Send(to, message) }

// Now returns the node's own clock, which never runs backwards and goes on through a crash.
// It may be offset from other nodes' clocks, and drift.
func (e *Env) Now() time.Duration { return e.process().Now() }

// SetTimer makes the node's Timer handler run after a while. Ids are small numbers, from 0.
// Setting a timer that is running moves it.
func (e *Env) SetTimer(id int, after time.Duration) { e.SetTimerAt(id, e.Now()+min(after, MaxTime)) }

// SetTimerAt is SetTimer for a time on the node's clock. [Forever] stops the timer.
func (e *Env) SetTimerAt(id int, deadline time.Duration) { e.process().SetTimerAt(id, deadline) }

// StopTimer stops a timer, if it is running.
func (e *Env) StopTimer(id int) { e.SetTimerAt(id, Forever) }

// After runs f as one of the node's handlers after a while, unless the node crashes first.
func (e *Env) After(after time.Duration, f func()) { e.process().After(after, f) }

// Call runs f as one of the node's handlers, as soon as the node can take input. A crash before then discards it.
func (e *Env) Call(f func()) { e.After(0, f) }

// Halt stops the node on an error that it cannot handle. After an injected disk error that is a crash like
// any other, and so is a panic. At any other time it fails the run.
func (e *Env) Halt(err error) { e.process().Halt(err) }

// Check is Halt for an error that may be nil.
func (e *Env) Check(err error) {
	if err != nil {
		e.Halt(err)
	}
}

// Node returns what the last start returned, or nil while the node is down. It is for a target's own faults.
func (e *Env) Node() Node { return e.process().Node() }

// Up reports whether the node has started and not crashed since.
func (e *Env) Up() bool { return e.process().Up() }

// Settled reports whether the node is up and waits for no sync, so that its memory is not ahead of what it has done.
func (e *Env) Settled() bool { return e.process().Settled() }
