package kernel

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// Messages is a target's [sim.Messages], with its defaults.
type Messages sim.Messages

// A Plain message names its own type, prints itself and is never changed, so [Messages] is not asked about it.
// The requests and replies of the built-in client are plain.
type Plain interface{ PlainType() string }

// TypeOf returns the name of a message's type.
func (m *Messages) TypeOf(message any) string {
	if named, ok := message.(Plain); ok {
		return named.PlainType()
	}
	if m.Type != nil {
		return m.Type(message)
	}
	if message == nil {
		return "nil"
	}
	name := reflect.TypeOf(message).String()
	return name[strings.LastIndexByte(name, '.')+1:]
}

// Text returns a message's contents in words.
func (m *Messages) Text(message any) string {
	if _, own := message.(Plain); m.Describe != nil && !own {
		return m.Describe(message)
	}
	return strings.TrimPrefix(fmt.Sprintf("%+v", message), "&")
}

// ContentsOf returns what a message carries, as far as the target says.
func (m *Messages) ContentsOf(message any) sim.Contents {
	if _, own := message.(Plain); m.Contents == nil || own {
		return sim.Contents{}
	}
	return m.Contents(message)
}

// Copy returns a message that can be delivered beside the original.
func (m *Messages) Copy(message any) any {
	if _, own := message.(Plain); m.Clone == nil || own {
		return message
	}
	return m.Clone(message)
}

// Recoded returns a message as it is after a trip through its wire encoding, if it has one.
func (m *Messages) Recoded(message any) (any, error) {
	if _, own := message.(Plain); m.Recode == nil || own {
		return message, nil
	}
	return m.Recode(message)
}

// Messages returns what the world knows of its messages.
func (s *Sim) Messages() *Messages { return (*Messages)(&s.config.Messages) }

// A Packet is one copy of a message on its way from one instance to another.
type Packet struct {
	From, To *Instance
	Body     any
	Type     trace.Name
	Fate     trace.Fate
	sent     int32  // its event in the trace
	Nth      int    // among the messages of its type on its link, from 1
	Note     string // for the trace: how it was altered
}

// Reset makes a used packet a new one. Filling it in where it lies is faster than copying a literal.
func (p *Packet) Reset(from, to *Instance, typ trace.Name, body any, nth int) {
	p.From, p.To = from, to
	p.Type, p.Body, p.Nth = typ, body, nth
	p.Fate, p.sent, p.Note = 0, 0, ""
}

// Hold tells the trace that a packet has been sent, though it will be transmitted only later, if at all.
func (s *Sim) Hold(p *Packet) {
	if s.Tracing() {
		p.sent = s.traceSend(p, sim.Forever)
	}
}

// Transmit makes a packet arrive after a while, unless its fate is to be dropped or cut.
func (s *Sim) Transmit(p *Packet, after time.Duration) {
	sent := p.sent
	if s.Tracing() && sent == 0 {
		sent = s.traceSend(p, after)
	}
	if p.Fate&(trace.Dropped|trace.Cut) == 0 {
		in := p.To.schedule(messageInput, s.now+after)
		in.body, in.typ, in.from, in.arg, in.cause = p.Body, p.Type, p.From.index, int32(s.steps), sent
	}
}
