package streams

import (
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// An end is one side of a connection.
type end struct {
	stack         *Stack // nil until a segment has reached its machine
	outages       int    // of that machine, by then
	id            int64
	local, remote frame.Address
	peer          *end
	state         state

	dialled    bool
	connecting bool // it has dialled, and has no answer
	finished   bool // it has sent its Finish
	sent       int
	outbox     []unarrived
	received   int        // in order
	early      []*segment // that wait for an earlier one
	unreported int64      // bytes that the process has been given, and has sent no Window for
	heard      time.Duration

	timers
}

type state uint8

const (
	held   state = iota // by the process
	closed              // by it; what it sent still goes out, and data for it is answered by a reset
	gone                // all that comes is answered by a reset
)

// lostPower reports whether the machine has forgotten the end.
func (e *end) lostPower() bool { return e.outages != e.stack.outages }

func (e *end) leave(s state) {
	if e.state == held && !e.lostPower() {
		delete(e.stack.open, e.id)
	}
	e.state = s
}

// mustReset reports whether a Finish cannot end the connection of a killed process. One that is not yet made has nothing
// to finish, and one with data unread may have a peer that only waits for room.
func (e *end) mustReset() bool {
	return e.finished || e.connecting || e.sent == 0 || e.unreported >= frame.WindowStep
}

// take carries out a frame from the process.
func (e *end) take(f *frame.Frame) {
	closes := f.Kind == frame.Finish && f.A != 0
	switch {
	case f.Kind == frame.KeepAlive:
		e.idleTime, e.probeTime, e.dataTime = time.Duration(f.A), time.Duration(f.B), time.Duration(f.C)
		e.arm()
		return
	case f.Kind == frame.Finish && e.finished:
	case !e.sendFrom(f):
		return
	}
	e.finished = e.finished || f.Kind == frame.Finish
	switch {
	case closes:
		e.leave(closed)
	case f.Kind == frame.Reset:
		e.leave(gone)
	}
}

// sendFrom sends a frame of the process, and reports false if a crash came first.
func (e *end) sendFrom(f *frame.Frame) bool {
	seg := e.next(f.Kind)
	switch f.Kind {
	case frame.Data:
		seg.data = slices.Clone(f.Data)
	case frame.Window:
		seg.count = f.A
	}
	node := e.stack.node
	node.Fold(seg.digest())
	if !node.SendUnlessCrashed(e.stack.machineAt(e.remote), seg) {
		return false
	}
	e.keep(seg)
	e.unreported -= seg.count
	return true
}

func (e *end) sendFromBelow(kind frame.Kind) {
	seg := e.next(kind)
	e.transmit(seg)
	e.keep(seg)
}

func (e *end) next(kind frame.Kind) *segment {
	return &segment{kind: kind, from: e.local, to: e.remote, receiver: e.peer, number: e.sent + 1}
}

func (e *end) keep(seg *segment) {
	e.sent++
	e.outbox = append(e.outbox, unarrived{seg, e.stack.now(), e.stack.now()})
	e.arm()
}

func (e *end) transmit(seg *segment) { e.stack.node.SendFromBelow(e.stack.machineAt(e.remote), seg) }

func (e *end) receive(seg *segment) {
	forgotten := e.state == gone || e.lostPower()
	switch {
	case seg.number == 0:
		e.breakOff(false)
	case forgotten && seg.kind == frame.Reset:
		e.peer.outbox = nil
	case forgotten || e.state == closed && seg.kind == frame.Data && seg.number > e.received:
		e.transmit(&segment{kind: frame.Reset, from: e.local, to: e.remote, receiver: e.peer})
	case seg.number > e.received && !slices.Contains(e.early, seg):
		e.heard = e.stack.now()
		e.early = append(e.early, seg)
		e.deliverInOrder()
	}
}

func (e *end) deliverInOrder() {
	for {
		i := slices.IndexFunc(e.early, func(seg *segment) bool { return seg.number == e.received+1 })
		if i < 0 {
			break
		}
		seg := e.early[i]
		e.early = slices.Delete(e.early, i, i+1)
		e.received++
		e.deliver(seg)
	}
	e.peer.dropArrived()
}

func (e *end) deliver(seg *segment) {
	f := frame.Frame{Kind: seg.kind, ID: e.id, A: seg.count, Data: seg.data}
	switch seg.kind {
	case frame.KeepAlive:
		return
	case frame.Reset:
		e.breakOff(false)
		return
	case frame.Data:
		e.unreported += int64(len(seg.data))
	case frame.Dial:
		f.A, f.B = int64(seg.from), int64(seg.to)
	case frame.Accept:
		e.connecting = false
		e.dropArrived()
	}
	if e.state == held {
		e.stack.deliver(f)
	}
}

// breakOff ends the connection on this side, and tells the process.
func (e *end) breakOff(timedOut bool) {
	if e.state == held && !e.lostPower() {
		e.stack.deliver(frame.Frame{Kind: frame.Reset, ID: e.id, A: frame.Flag(timedOut)})
		switch {
		case timedOut:
			e.tell("has timed out")
		case e.connecting:
			e.tell("is refused")
		default:
			e.tell("is reset")
		}
	}
	e.leave(gone)
	e.outbox, e.early = nil, nil
}

// tell puts what has become of the connection into the trace. It is named by the port that was called.
func (e *end) tell(what string) {
	node := e.stack.node
	if !node.Heeds(trace.Disconnects) {
		return
	}
	other := e.stack.machineAt(e.remote)
	name := fmt.Sprintf("the connection from %s to its port %d", other, e.local.Port())
	if e.dialled {
		name = fmt.Sprintf("its connection to %s:%d", other, e.remote.Port())
	}
	node.Notice(trace.Disconnects, name+" "+what)
}
