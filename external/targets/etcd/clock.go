package etcd

import (
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"

	"go.etcd.io/raft/v3"

	"github.com/quorumsim/quorumsim/sim"
)

// The library draws its election timeout from crypto/rand, with no hook, and reads it only in Tick. The host keeps
// the real timeout, drawn from the node's stream over the same range, and leaves one of these in the library's field.
// Any other value there means that the library has drawn again.
const (
	notYet  = math.MaxInt
	expired = 0
)

// timerFields are where the library's unexported state keeps its timers.
type timerFields struct{ state, timeout, electionElapsed, heartbeatElapsed uintptr }

var offsets, errTimerFields = findTimerFields()

func findTimerFields() (f timerFields, err error) {
	find := func(in reflect.Type, name string, kind reflect.Kind) reflect.StructField {
		field, ok := in.FieldByName(name)
		if !ok || field.Type.Kind() != kind {
			err = fmt.Errorf("this version of go.etcd.io/raft has no field %s.%s, without which its elections cannot be seeded", in.Name(), name)
		}
		return field
	}
	state := find(reflect.TypeFor[raft.RawNode](), "raft", reflect.Pointer)
	if err != nil {
		return f, err
	}
	counter := func(name string) uintptr { return find(state.Type.Elem(), name, reflect.Int).Offset }
	f = timerFields{state.Offset, counter("randomizedElectionTimeout"), counter("electionElapsed"), counter("heartbeatElapsed")}
	return f, err
}

// A ticker ticks a node. Most ticks only count, so it delivers those just before the next input,
// and wakes the node only for a tick at which a timer of the library runs out.
type ticker struct {
	raw  *raft.RawNode
	k    *cluster
	rand sim.Rand

	libraryTimeout, electionElapsed, heartbeatElapsed *int

	timeout    int           // in ticks
	next, wake time.Duration // the first tick not yet delivered, and the one for which the timer is set
	idle       bool          // the timeout has passed, but the node may not stand
}

func newTicker(env *sim.Env, k *cluster, raw *raft.RawNode) ticker {
	state := *(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(raw), offsets.state))
	t := ticker{
		raw: raw, k: k, rand: sim.NewRand(env.Rand().Uint64()),
		libraryTimeout:   (*int)(unsafe.Add(state, offsets.timeout)),
		electionElapsed:  (*int)(unsafe.Add(state, offsets.electionElapsed)),
		heartbeatElapsed: (*int)(unsafe.Add(state, offsets.heartbeatElapsed)),
	}
	t.next = env.Now() + k.tick - t.rand.Between(0, k.tick)
	t.wake = t.next
	return t
}

// redraw follows the library if it has drawn a timeout.
func (t *ticker) redraw() {
	if drawn := *t.libraryTimeout; drawn != notYet && drawn != expired {
		t.timeout = t.k.config.ElectionTick + t.rand.IntN(t.k.config.ElectionTick)
	}
	*t.libraryTimeout = notYet
}

// catchUp delivers the ticks that are due. Those that the node slept through after its timer are lost, as a time.Ticker's are.
func (t *ticker) catchUp(now time.Duration) {
	for t.idle = false; t.next <= now; t.next += t.k.tick {
		if t.next > t.wake {
			t.next += (now - t.next) / t.k.tick * t.k.tick
			continue
		}
		if t.redraw(); *t.electionElapsed+1 >= t.timeout {
			*t.libraryTimeout = expired
		}
		t.raw.Tick()
		t.idle = now == t.wake && *t.electionElapsed >= t.timeout
	}
}

// deadline returns the time of the next tick that does more than count.
func (t *ticker) deadline(leads bool) time.Duration {
	t.redraw()
	ticks := t.timeout - *t.electionElapsed
	if c := &t.k.config; leads {
		ticks = min(c.HeartbeatTick-*t.heartbeatElapsed, c.ElectionTick-*t.electionElapsed)
	} else if t.idle {
		ticks = t.timeout
	}
	t.wake = t.next + time.Duration(max(ticks-1, 0))*t.k.tick
	return t.wake
}
