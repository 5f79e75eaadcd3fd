package streams

import (
	"maps"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/sim"
)

// A Stack is one machine's ends of connections.
type Stack struct {
	node    *kernel.Instance
	deliver func(frame.Frame) // to the process

	powered, running bool
	outages          int            // power failures so far
	open             map[int64]*end // that the process holds, by its numbers for them
	lastAccepted     int64
}

// New returns the stack of a machine that has power, and no process yet.
func New(node *kernel.Instance, deliver func(frame.Frame)) *Stack {
	return &Stack{node: node, deliver: deliver, powered: true, open: map[int64]*end{}, lastAccepted: -1}
}

// IP returns the address of a node or client.
func IP(id sim.ID) frame.IP { return frame.Network + frame.IP(id) }

// PowerOn makes the machine answer again.
func (s *Stack) PowerOn() { s.powered = true }

// Run says that a process has started.
func (s *Stack) Run() { s.running = true }

// Kill says that the process has ended. Whether a connection is closed or reset depends on whether it had data unread.
func (s *Stack) Kill(dice *sim.Rand) {
	for _, id := range slices.Sorted(maps.Keys(s.open)) {
		e := s.open[id]
		if e.mustReset() || dice.OneIn(2) {
			e.sendFromBelow(frame.Reset)
			e.leave(gone)
		} else {
			e.sendFromBelow(frame.Finish)
			e.leave(closed)
		}
	}
	s.running = false
}

// PowerOff forgets every connection, and tells nobody.
func (s *Stack) PowerOff() {
	s.outages++
	s.powered, s.running = false, false
	clear(s.open)
}

// Send takes a frame of the network from the process. That may crash the node.
func (s *Stack) Send(f *frame.Frame) {
	from, to := frame.Address(f.A), frame.Address(f.B)
	switch f.Kind {
	case frame.Datagram, frame.Refusal:
		datagram := &segment{kind: f.Kind, from: from, to: to, count: f.C, data: slices.Clone(f.Data)}
		s.node.Fold(datagram.digest())
		s.node.SendUnlessCrashed(s.machineAt(to), datagram)
		return
	case frame.Dial:
		e := &end{local: from, remote: to, dialled: true, connecting: true}
		e.peer = &end{local: to, remote: from, peer: e}
		s.adopt(e, f.ID)
	}
	if e := s.open[f.ID]; e != nil {
		e.take(f)
	}
}

func (s *Stack) machineAt(a frame.Address) sim.ID {
	if a.IP().IsLoopback() {
		return s.node.ID()
	}
	return hostOf(a)
}

func (s *Stack) adopt(e *end, id int64) {
	e.stack, e.outages, e.id, e.heard = s, s.outages, id, s.now()
	s.open[id] = e
}

func (s *Stack) now() time.Duration { return s.node.Sim().Now() }

// Receive takes a message that has arrived, whether or not the node is up.
func (s *Stack) Receive(message any) {
	seg := message.(*segment)
	e := seg.receiver
	switch {
	case !s.powered:
		return
	case e == nil:
		s.receiveDatagram(seg)
		return
	case e.stack == nil:
		s.lastAccepted += 2
		s.adopt(e, s.lastAccepted)
		if !s.running {
			e.leave(gone)
		}
	}
	e.receive(seg)
}

func (s *Stack) receiveDatagram(seg *segment) {
	switch {
	case s.running:
		s.deliver(frame.Frame{Kind: seg.kind, A: int64(seg.from), B: int64(seg.to), C: seg.count, Data: seg.data})
	case seg.count != 0:
		s.node.SendFromBelow(s.machineAt(seg.from), &segment{kind: frame.Refusal, from: seg.to, to: seg.from})
	}
}
