package stage

import (
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// remembered is how many messages the faulty nodes remember.
const remembered = 128

// A memory is the latest messages that any faulty node has sent or received.
type memory struct {
	on   bool
	seen []any // oldest first
}

// StartRemembering makes the faulty nodes keep what they send and receive from now on. Only some faults need that.
func (s *Stage) StartRemembering() {
	s.memory.on = true
	for _, e := range s.Nodes {
		if s.Byzantine.Has(e.ID()) {
			kernel.Of(e).Watch(trace.Sends)
			kernel.Of(e).Watch(trace.Receives)
		}
	}
}

// See is told of a message that a node sends or receives.
func (s *Stage) See(node sim.ID, message any) {
	m := &s.memory
	if !m.on || !s.Byzantine.Has(node) {
		return
	}
	switch {
	case m.seen == nil:
		m.seen = make([]any, 0, 2*remembered)
	case len(m.seen) == cap(m.seen):
		m.seen = m.seen[:copy(m.seen, m.seen[remembered:])]
	}
	m.seen = append(m.seen, s.Sim.Messages().Copy(message))
}

// Seen returns what the faulty nodes remember, oldest first.
func (s *Stage) Seen() []any { return s.memory.seen[max(len(s.memory.seen)-remembered, 0):] }
