package etcd

import (
	"errors"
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

func findTimerFields() (timerFields, error) {
	state, err := findField(reflect.TypeFor[raft.RawNode](), "raft", reflect.Pointer)
	if err != nil {
		return timerFields{}, err
	}
	timeout, errTimeout := findField(state.Type.Elem(), "randomizedElectionTimeout", reflect.Int)
	election, errElection := findField(state.Type.Elem(), "electionElapsed", reflect.Int)
	heartbeat, errHeartbeat := findField(state.Type.Elem(), "heartbeatElapsed", reflect.Int)
	fields := timerFields{
		state:            state.Offset,
		timeout:          timeout.Offset,
		electionElapsed:  election.Offset,
		heartbeatElapsed: heartbeat.Offset,
	}
	return fields, errors.Join(errTimeout, errElection, errHeartbeat)
}

func findField(in reflect.Type, name string, kind reflect.Kind) (reflect.StructField, error) {
	field, found := in.FieldByName(name)
	if !found || field.Type.Kind() != kind {
		return field, fmt.Errorf("this version of go.etcd.io/raft has no field %s.%s, without which its elections cannot be seeded",
			in.Name(), name)
	}
	return field, nil
}

// A ticker ticks a node. Most ticks only count, so it delivers those just before the next input,
// and wakes the node only for a tick at which a timer of the library runs out.
type ticker struct {
	raw     *raft.RawNode
	cluster *cluster
	rand    sim.Rand

	libraryTimeout, electionElapsed, heartbeatElapsed *int

	timeout    int           // in ticks
	next, wake time.Duration // the first tick not yet delivered, and the one for which the timer is set
	idle       bool          // the timeout has passed, but the node may not stand
}

func newTicker(env *sim.Env, k *cluster, raw *raft.RawNode) ticker {
	state := *(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(raw), offsets.state))
	t := ticker{
		raw:              raw,
		cluster:          k,
		rand:             sim.NewRand(env.Rand().Uint64()),
		libraryTimeout:   (*int)(unsafe.Add(state, offsets.timeout)),
		electionElapsed:  (*int)(unsafe.Add(state, offsets.electionElapsed)),
		heartbeatElapsed: (*int)(unsafe.Add(state, offsets.heartbeatElapsed)),
	}
	t.next = env.Now() + k.tick - t.rand.Between(0, k.tick)
	t.wake = t.next
	return t
}

// redraw draws a timeout from the node's stream if the library has drawn one from crypto/rand.
func (t *ticker) redraw() {
	if drawn := *t.libraryTimeout; drawn != notYet && drawn != expired {
		t.timeout = t.cluster.config.ElectionTick + t.rand.IntN(t.cluster.config.ElectionTick)
	}
	*t.libraryTimeout = notYet
}

// catchUp delivers the ticks that are due. Those that the node slept through after its timer are lost, as a time.Ticker's are.
func (t *ticker) catchUp(now time.Duration) {
	tick := t.cluster.tick
	t.idle = false
	for ; t.next <= now; t.next += tick {
		if t.next > t.wake {
			t.next += (now - t.next).Truncate(tick)
			continue
		}
		t.redraw()
		if *t.electionElapsed+1 >= t.timeout {
			*t.libraryTimeout = expired
		}
		t.raw.Tick()
		t.idle = now == t.wake && *t.electionElapsed >= t.timeout
	}
}

// deadline returns the time of the next tick that does more than count.
func (t *ticker) deadline(leads bool) time.Duration {
	t.redraw()
	config := &t.cluster.config
	var ticks int
	switch {
	case leads: // It next sends heartbeats, or checks that it still has a quorum.
		ticks = min(config.HeartbeatTick-*t.heartbeatElapsed, config.ElectionTick-*t.electionElapsed)
	case t.idle:
		ticks = t.timeout
	default:
		ticks = t.timeout - *t.electionElapsed
	}
	t.wake = t.next + time.Duration(max(ticks-1, 0))*t.cluster.tick
	return t.wake
}
