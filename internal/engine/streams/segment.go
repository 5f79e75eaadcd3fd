package streams

import (
	"fmt"
	"strconv"
	"time"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/sim"
)

// A segment is the one kind of message between machines. It holds a frame of a connection, or a datagram.
type segment struct {
	kind     frame.Kind // KeepAlive for a probe
	from, to frame.Address
	count    int64 // of a Window; of a datagram, 1 if its sender is to hear of a refusal
	data     []byte

	receiver *end // nil for a datagram
	number   int  // in its direction, from 1; zero for a reset that overtakes all
}

// An unarrived segment is one that its sender still keeps.
type unarrived struct {
	*segment
	first, latest time.Duration // when it was sent
}

// Types are the names of segments, each as often as faults should aim at it.
var Types = []string{"Data", "Data", "Data", "Request", "Reply", "Reply", "Connect", "Accept", "Close", "Reset", "Datagram", "Control"}

// Messages is how the simulator may look at segments.
var Messages = sim.Messages{
	Type:     func(message any) string { return message.(*segment).typeName() },
	Describe: func(message any) string { return message.(*segment).String() },
	Digest:   func(message any) uint64 { return message.(*segment).digest() },
}

func hostOf(a frame.Address) sim.ID { return sim.ID(a.IP().Host()) }

func (s *segment) typeName() string {
	switch s.kind {
	case frame.Dial:
		return "Connect"
	case frame.Accept:
		return "Accept"
	case frame.Finish:
		return "Close"
	case frame.Reset, frame.Refusal:
		return "Reset"
	case frame.Datagram:
		return "Datagram"
	case frame.Window, frame.KeepAlive:
		return "Control"
	}
	switch {
	case hostOf(s.from).IsClient():
		return "Request"
	case hostOf(s.to).IsClient():
		return "Reply"
	}
	return "Data"
}

func (s *segment) String() string {
	const shown = 60
	ports := fmt.Sprintf("port %d to %d", s.from.Port(), s.to.Port())
	switch {
	case s.kind == frame.KeepAlive:
		return ports + ", a keep-alive probe"
	case s.kind == frame.Window:
		return fmt.Sprintf("%s, room for %d more bytes", ports, s.count)
	case s.data == nil:
		return ports
	}
	words := fmt.Sprintf("%s, %d bytes", ports, len(s.data))
	if start := s.data[:min(len(s.data), shown)]; isText(start) {
		words += " " + strconv.Quote(string(start))
	}
	return words
}

func isText(data []byte) bool {
	for _, b := range data {
		if b > '~' || b < ' ' && b != '\r' && b != '\n' && b != '\t' {
			return false
		}
	}
	return true
}

func (s *segment) digest() uint64 {
	return sim.Mix(sim.Hash(s.data), uint64(s.kind)<<32|uint64(s.from.Port())<<16|uint64(s.to.Port()))
}
